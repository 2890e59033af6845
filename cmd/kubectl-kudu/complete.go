package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// arguments makes a link named kubectl_complete-kudu answer kubectl's requests for completions.
func arguments() []string {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...)
	}
	return os.Args[1:]
}

func (s *session) completeNames(command *cobra.Command, list client.ObjectList) ([]string, cobra.ShellCompDirective) {
	var names []string
	if s.connect() == nil && s.client.List(command.Context(), list) == nil {
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			names = append(names, item.(client.Object).GetName())
			return nil
		})
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (s *session) completeNamespaces(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return s.completeNames(command, &corev1.NamespaceList{})
}

func (s *session) completeCluster(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.completeNames(command, &v1alpha1.KuduClusterList{})
}

// completeServer completes a cluster, and then one of its servers.
func (s *session) completeServer(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return s.completeCluster(command, args, prefix)
	}
	var names []string
	if kuduCluster, err := s.cluster(command.Context(), args); err == nil {
		for _, server := range kuduCluster.Status.Servers {
			names = append(names, server.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeChoices(command *cobra.Command, flag string, choices ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

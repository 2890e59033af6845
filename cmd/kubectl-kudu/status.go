package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// clusterStatus is what status shows.
type clusterStatus struct {
	Cluster    *v1alpha1.KuduCluster    `json:"cluster"`
	Operations []v1alpha1.KuduOperation `json:"operations"`
}

func statusCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "status [CLUSTER]",
		Short:             "Show health, the servers and the running plan",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeCluster,
	}
	output, watch := outputFlag(command), command.Flags().BoolP("watch", "w", false, "Keep showing it as it changes")
	command.RunE = func(command *cobra.Command, args []string) error {
		status, err := s.readStatus(command.Context(), args)
		switch {
		case err != nil:
			return err
		case *watch:
			return s.watchStatus(command.Context(), status.Cluster.Name, *output)
		case *output != "":
			return s.print(*output, status)
		}
		_, err = fmt.Fprint(s.out.file, statusText(s.out, status))
		return err
	}
	return command
}

func (s *session) readStatus(ctx context.Context, args []string) (clusterStatus, error) {
	kuduCluster, err := s.cluster(ctx, args)
	if err != nil {
		return clusterStatus{}, err
	}
	var list v1alpha1.KuduOperationList
	if err := s.client.List(ctx, &list); err != nil && !apierrors.IsForbidden(err) {
		return clusterStatus{}, err
	}
	status := clusterStatus{s.printable(kuduCluster).(*v1alpha1.KuduCluster), []v1alpha1.KuduOperation{}}
	for _, operation := range list.Items {
		if operation.Spec.Cluster == kuduCluster.Name {
			s.printable(&operation)
			status.Operations = append(status.Operations, operation)
		}
	}
	slices.SortFunc(status.Operations, func(a, b v1alpha1.KuduOperation) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return status, nil
}

// watchStatus redraws a terminal in place, and otherwise prints each new state after the last.
func (s *session) watchStatus(ctx context.Context, name string, output format) error {
	last := ""
	return s.poll(ctx, time.Second, func(ctx context.Context) (bool, error) {
		status, err := s.readStatus(ctx, []string{name})
		if err != nil {
			return false, err
		}
		if output == "" && s.out.terminal {
			s.redraw(statusText(s.out, status))
			return false, nil
		}
		versions := status.Cluster.ResourceVersion
		for _, operation := range status.Operations {
			versions += " " + operation.ResourceVersion
		}
		if versions == last {
			return false, nil
		}
		switch last = versions; output {
		case "":
			_, err = fmt.Fprintln(s.out.file, statusText(s.out, status))
			return false, err
		case "yaml":
			s.out.say("---")
		}
		return false, s.print(output, status)
	})
}

// redraw keeps to the terminal's height, since what has scrolled away cannot be drawn over.
func (s *session) redraw(text string) {
	const home, clearLine, clearRest, noWrap, wrap = "\x1b[H", "\x1b[K", "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	shown := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if _, rows := s.out.size(); rows > 2 && len(shown) >= rows {
		shown = append(shown[:rows-2:rows-2], fmt.Sprintf("(%d more lines)", len(shown)-rows+2))
	}
	fmt.Fprint(s.out.file, home, noWrap, clearLine, strings.Join(shown, "\n"+clearLine), "\n", wrap, clearRest)
}

// poll calls check until it is done. It sits out failures of the connection, which a long wait is bound to meet.
func (s *session) poll(ctx context.Context, period time.Duration, check func(context.Context) (bool, error)) error {
	for said := ""; ; {
		done, err := check(ctx)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case done || err != nil && (client.IgnoreNotFound(err) == nil || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)):
			return err
		case err != nil && err.Error() != said:
			said = err.Error()
			s.errOut.say("%s %s. Trying again", paint(yellow, "warning:"), err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(period):
		}
	}
}

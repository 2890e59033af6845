package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// session is what all commands share: the flags of kubectl, the connection and the output.
type session struct {
	flags       *genericclioptions.ConfigFlags
	out, errOut *screen
	// started says that the command line was understood.
	started bool

	// These are set by connect. The client keeps to the namespace, and everywhere does not.
	config             *rest.Config
	namespace          string
	client, everywhere client.Client
	clientset          *kubernetes.Clientset
}

func newSession() *session {
	return &session{flags: genericclioptions.NewConfigFlags(true), out: newScreen(os.Stdout), errOut: newScreen(os.Stderr)}
}

func (s *session) connect() (err error) {
	if s.client != nil {
		return nil
	}
	if s.namespace, _, err = s.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return err
	}
	if s.config, err = s.flags.ToRESTConfig(); err != nil {
		return err
	}
	// The API server does its own queueing, and the default of 5 requests a second would take most of our time.
	s.config.QPS, s.config.WarningHandlerWithContext = -1, s.errOut
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	if s.clientset, err = kubernetes.NewForConfig(s.config); err != nil {
		return err
	}
	if s.everywhere, err = client.New(s.config, client.Options{Scheme: scheme, FieldOwner: "kubectl-kudu", FieldValidation: "Strict"}); err != nil {
		return err
	}
	s.client = client.NewNamespacedClient(s.everywhere, s.namespace)
	return nil
}

// cluster reads the KuduCluster that the first argument names, or with none the only one in the namespace.
func (s *session) cluster(ctx context.Context, args []string) (*v1alpha1.KuduCluster, error) {
	if err := s.connect(); err != nil {
		return nil, err
	}
	if len(args) > 0 {
		kuduCluster := &v1alpha1.KuduCluster{}
		return kuduCluster, s.explain(s.client.Get(ctx, client.ObjectKey{Name: args[0]}, kuduCluster))
	}
	var list v1alpha1.KuduClusterList
	if err := s.client.List(ctx, &list); err != nil {
		return nil, s.explain(err)
	}
	var names []string
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("namespace %q has no KuduCluster. Choose another with --namespace", s.namespace)
	case 1:
		return &list.Items[0], nil
	}
	return nil, usageError("name one of the clusters in namespace %q: %s", s.namespace, strings.Join(names, ", "))
}

func (s *session) explain(err error) error {
	switch {
	case meta.IsNoMatchError(err):
		return fmt.Errorf("the Kudu operator's CRDs are not installed in this Kubernetes cluster: %w", err)
	case err != nil && client.IgnoreNotFound(err) == nil:
		return fmt.Errorf("%w in namespace %q", err, s.namespace)
	}
	return err
}

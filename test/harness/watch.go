package harness

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Watch fills list with a namespace's objects, and delivers every later change until ctx ends.
// A plain watch would end in silence whenever the API server's cache is behind etcd.
func Watch(ctx context.Context, t *testing.T, namespace string, list client.ObjectList) watch.Interface {
	t.Helper()
	kube, kind := Client(t), list.DeepCopyObject().(client.ObjectList)
	require.NoError(t, kube.List(ctx, list, client.InNamespace(namespace)))
	changes, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return kube.Watch(ctx, kind, &client.ListOptions{Namespace: namespace, Raw: &options})
		},
	})
	require.NoError(t, err)
	return changes
}

package harness

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// NewNamespace creates a namespace that enforces the restricted Pod Security
// level. When the test ends it is deleted, after diagnostics if the test failed.
func NewNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	require.NoError(t, Client(t).Create(t.Context(), namespace))
	t.Logf("namespace %s", namespace.Name)
	t.Cleanup(func() {
		if t.Failed() {
			diagnose(t, namespace.Name)
		}
		deleteNamespace(t, namespace)
	})
	return namespace.Name
}

// deleteNamespace does not wait, so that the next test can start.
func deleteNamespace(t *testing.T, namespace *corev1.Namespace) {
	ctx, kube := context.Background(), Client(t)
	clusters := &v1alpha1.KuduClusterList{}
	require.NoError(t, kube.List(ctx, clusters, client.InNamespace(namespace.Name)))
	for _, cluster := range clusters.Items {
		if cluster.Spec.DeletionPolicy == v1alpha1.DeletionPolicyForbid {
			require.NoError(t, kube.Patch(ctx, &cluster, specPatch(t, "deletionPolicy: Retain")))
		}
	}
	require.NoError(t, client.IgnoreNotFound(kube.Delete(ctx, namespace)))
}

func diagnose(t *testing.T, namespace string) {
	kubectl := func(args ...string) { report(t, "kubectl", append(args, "--namespace", namespace)...) }
	kubectl("get", "kuduclusters", "--output", "yaml")
	kubectl("get", "pods,persistentvolumeclaims,poddisruptionbudgets", "--output", "wide")
	kubectl("get", "events", "--sort-by=.metadata.resourceVersion", "--field-selector=involvedObject.kind=KuduCluster")
	kubectl("get", "events", "--sort-by=.metadata.resourceVersion", "--field-selector=involvedObject.kind!=KuduCluster,type=Warning")

	pods := &corev1.PodList{}
	require.NoError(t, Client(t).List(context.Background(), pods, client.InNamespace(namespace)))
	for _, pod := range pods.Items {
		kubectl("logs", pod.Name, "--tail=10")
		if restarts(pod) > 0 {
			kubectl("logs", pod.Name, "--tail=10", "--previous")
		}
	}
	reportOperatorLog(t, namespace)
}

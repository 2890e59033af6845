package harness

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Cluster is a KuduCluster, and the Kudu that the operator runs for it.
type Cluster struct {
	*Kudu
	history *history
}

// NewCluster creates a KuduCluster and waits until it is ready.
func NewCluster(t *testing.T, options ...Option) *Cluster {
	t.Helper()
	c := CreateCluster(t, options...)
	c.WaitReady()
	return c
}

// CreateCluster creates a KuduCluster and does not wait.
func CreateCluster(t *testing.T, options ...Option) *Cluster {
	t.Helper()
	k, spec := resolve(t, options)
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("KuduCluster"))
	object.SetNamespace(k.Namespace)
	object.SetName(k.Name)
	require.NoError(t, k.kube.Create(t.Context(), object, client.FieldValidation("Strict")))
	return &Cluster{Kudu: k, history: recordHistory(k, object)}
}

// Get reads the KuduCluster.
func (c *Cluster) Get() *v1alpha1.KuduCluster {
	c.t.Helper()
	cluster := &v1alpha1.KuduCluster{}
	c.Read(c.Name, cluster)
	return cluster
}

// Edit changes the spec.
func (c *Cluster) Edit(change func(*v1alpha1.KuduClusterSpec)) {
	c.t.Helper()
	require.NoError(c.t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cluster := c.Get()
		change(&cluster.Spec)
		return c.kube.Update(c.t.Context(), cluster)
	}))
}

// Patch merges YAML into the spec. A null removes a key.
func (c *Cluster) Patch(spec string) {
	c.t.Helper()
	require.NoError(c.t, c.TryPatch(spec))
}

// TryPatch is Patch for a change that the API server may refuse.
func (c *Cluster) TryPatch(spec string) error {
	c.t.Helper()
	return c.kube.Patch(c.t.Context(), c.Get(), specPatch(c.t, spec), client.FieldValidation("Strict"))
}

func specPatch(t *testing.T, spec string) client.Patch {
	t.Helper()
	fields, err := yaml.YAMLToJSON([]byte(spec))
	require.NoError(t, err)
	patch, err := json.Marshal(map[string]json.RawMessage{"spec": fields})
	require.NoError(t, err)
	return client.RawPatch(types.MergePatchType, patch)
}

// Scale sets the number of tservers with kubectl scale.
func (c *Cluster) Scale(tservers int) {
	c.t.Helper()
	c.Kubectl("scale", "kudu/"+c.Name, fmt.Sprintf("--replicas=%d", tservers))
}

// Delete deletes the KuduCluster, and waits until it and its pods are gone.
func (c *Cluster) Delete(options ...client.DeleteOption) {
	c.t.Helper()
	cluster := c.Get()
	require.NoError(c.t, c.kube.Delete(c.t.Context(), cluster, options...))
	Eventually(c.t, "the cluster to go", func() error {
		err := c.kube.Get(c.t.Context(), client.ObjectKeyFromObject(cluster), cluster)
		if !apierrors.IsNotFound(err) {
			require.NoError(c.t, err)
			return fmt.Errorf("it has the finalizers %v", cluster.Finalizers)
		}
		if pods := c.Pods(); len(pods) > 0 {
			return fmt.Errorf("%d pods are left", len(pods))
		}
		return nil
	})
}

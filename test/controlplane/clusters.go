package controlplane

import (
	"context"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// ClusterName is the name of every cluster. Each has a namespace of its own.
const ClusterName = "demo"

// Install creates KuduClusters with the default spec, and returns them once the operator has reported each one's release.
func (p *Plane) Install(count int) []*unstructured.Unstructured {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 30*time.Minute)
	defer cancel()
	clusters, waiting := make([]*unstructured.Unstructured, count), map[types.UID]bool{}
	kind := v1alpha1.GroupVersion.WithKind("KuduCluster")
	for i := range clusters {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "kudu-"}}
		p.Create(namespace)
		clusters[i] = &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"namespace": namespace.Name, "name": ClusterName}}}
		clusters[i].SetGroupVersionKind(kind)
		p.Create(clusters[i])
		waiting[clusters[i].GetUID()] = true
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	for len(waiting) > 0 {
		// Version 0 begins with every object. The API server ends a watch that falls behind.
		changes, err := p.Client.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		require.NoError(p.t, err, "%d clusters have no release", len(waiting))
		for change := range changes.ResultChan() {
			if cluster, _ := change.Object.(*unstructured.Unstructured); change.Type != watch.Error && released(cluster) {
				delete(waiting, cluster.GetUID())
			}
			if len(waiting) == 0 {
				break
			}
		}
		changes.Stop()
	}
	return clusters
}

// released goes by what our operator, or else the stock one, writes once an install has succeeded.
func released(cluster *unstructured.Unstructured) bool {
	status, _ := cluster.Object["status"].(map[string]any)
	return status["masterAddresses"] != nil || status["deployedRelease"] != nil
}

// Patch applies a merge patch.
func (p *Plane) Patch(object client.Object, patch string) {
	p.t.Helper()
	require.NoError(p.t, p.Client.Patch(p.t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// Touch changes an annotation that nothing reads, which makes an operator look at the object.
func (p *Plane) Touch(object client.Object) {
	p.t.Helper()
	p.Patch(object, fmt.Sprintf(`{"metadata": {"annotations": {"touched": %q}}}`, time.Now()))
}

// Part returns the name and namespace of one of a cluster's objects, such as "master-ui".
func Part(cluster client.Object, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: cluster.GetNamespace(), Name: cluster.GetName() + "-" + suffix}
}

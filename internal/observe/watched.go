package observe

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// IndexCluster is the cache index by ClustersOf.
const IndexCluster = "cluster"

// released are the kinds that the chart renders. Of most, only a change matters.
var released = map[client.Object]client.ObjectList{
	&appsv1.StatefulSet{}: &appsv1.StatefulSetList{},
	&batchv1.Job{}:        &batchv1.JobList{},
	&corev1.Service{}:     &corev1.ServiceList{},
}

func init() {
	for _, kind := range []metav1.TypeMeta{
		{APIVersion: "v1", Kind: "ConfigMap"},
		{APIVersion: "v1", Kind: "ServiceAccount"},
		{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"},
	} {
		released[&metav1.PartialObjectMetadata{TypeMeta: kind}] = &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: kind.APIVersion, Kind: kind.Kind + "List"}}
	}
}

// Watched returns the kinds that belong to a cluster.
func Watched() []client.Object {
	kinds := []client.Object{&corev1.Pod{}, &corev1.PersistentVolumeClaim{}}
	for kind := range released {
		kinds = append(kinds, kind)
	}
	return kinds
}

// ClustersOf returns the name of the cluster that an object belongs to, if any.
func ClustersOf(object client.Object) []string {
	if _, isClaim := object.(*corev1.PersistentVolumeClaim); !isClaim {
		return []string{object.GetLabels()[cluster.LabelInstance]}
	}
	if _, server, ok := parseClaimName(object.GetName()); ok {
		return []string{server.cluster}
	}
	return nil
}

// Released returns the cache's own copies of a cluster's objects, of the kinds that the chart renders.
func (k *Kubernetes) Released(ctx context.Context, kuduCluster client.Object) ([]metav1.Object, error) {
	var objects []metav1.Object
	for _, empty := range released {
		list := empty.DeepCopyObject().(client.ObjectList)
		if err := k.list(ctx, kuduCluster, list); err != nil {
			return nil, err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			objects = append(objects, item.(metav1.Object))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

package main

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
)

// liveReader stands in for the operator's cache. It asks the API server once for each thing, and makes do
// without those outside the namespace, which few people may read.
type liveReader struct {
	api      client.Reader
	cluster  *v1alpha1.KuduCluster
	seen     map[readKey]readResult
	warnings []string
}

type readKey struct {
	kind reflect.Type
	name string
}

type readResult struct {
	object runtime.Object
	err    error
}

func newLiveReader(api client.Reader, kuduCluster *v1alpha1.KuduCluster) *liveReader {
	return &liveReader{api: api, cluster: kuduCluster, seen: map[readKey]readResult{}}
}

func (r *liveReader) once(name string, into runtime.Object, read func() error) error {
	key := readKey{reflect.TypeOf(into), name}
	if result, seen := r.seen[key]; seen {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(result.object).Elem())
		return result.err
	}
	err := read()
	r.seen[key] = readResult{into.DeepCopyObject(), err}
	return err
}

func (r *liveReader) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	absent := apierrors.NewNotFound(corev1.Resource(""), key.Name)
	// A volume is read only to tell whether its node is lost.
	if _, isVolume := into.(*corev1.PersistentVolume); key.Name == "" || isVolume && !r.cluster.Spec.RebuildOnLostNode {
		return absent
	}
	return r.once(key.Name, into, func() error {
		err := r.api.Get(ctx, key, into)
		if !apierrors.IsForbidden(err) || key.Namespace != "" {
			return err
		}
		if class, isClass := into.(*storagev1.StorageClass); isClass {
			class.AllowVolumeExpansion = new(true)
			r.warn("StorageClasses cannot be read, so volumes are taken to be able to grow")
			return nil
		}
		r.warn("Nodes or volumes cannot be read, so this goes by what the pods and claims say")
		return absent
	})
}

func (r *liveReader) warn(text string) {
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

func (r *liveReader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	asked := (&client.ListOptions{}).ApplyOptions(options)
	if asked.FieldSelector == nil {
		return r.once("", into, func() error { return r.api.List(ctx, into, asked) })
	} else if _, indexed := asked.FieldSelector.RequiresExactMatch(observe.IndexCluster); !indexed {
		return r.api.List(ctx, into, asked)
	}
	selector := client.MatchingLabels{cluster.LabelName: cluster.AppName, cluster.LabelInstance: r.cluster.Name}
	switch into.(type) {
	// What KuduOperations do is not the spec's doing.
	case *v1alpha1.KuduOperationList:
		return nil
	case *corev1.PersistentVolumeClaimList:
		selector = nil
	}
	if err := r.api.List(ctx, into, client.InNamespace(asked.Namespace), selector); err != nil {
		return err
	}
	items, err := meta.ExtractList(into)
	if err != nil {
		return err
	}
	return meta.SetList(into, slices.DeleteFunc(items, func(item runtime.Object) bool {
		return !slices.Contains(observe.ClustersOf(item.(client.Object)), r.cluster.Name)
	}))
}

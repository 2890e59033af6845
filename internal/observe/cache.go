package observe

import (
	"context"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// CacheOptions keeps other people's objects out of the cache. Claims are not
// filtered, since one that was restored or made ahead has only its name.
func CacheOptions(namespaces []string) cache.Options {
	options := cache.Options{DefaultTransform: trim, NewInformer: listingInTurn, ByObject: map[client.Object]cache.ByObject{}}
	for _, kind := range Watched() {
		if _, isClaim := kind.(*corev1.PersistentVolumeClaim); !isClaim {
			options.ByObject[kind] = cache.ByObject{Label: labels.SelectorFromSet(labels.Set{cluster.LabelName: cluster.AppName})}
		}
	}
	for _, namespace := range namespaces {
		if options.DefaultNamespaces == nil {
			options.DefaultNamespaces = map[string]cache.Config{}
		}
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// trim drops the large parts that nothing reads from the cache. So a cached object of these kinds must never be written back.
func trim(cached any) (any, error) {
	switch object := cached.(type) {
	case *corev1.Node:
		object.Status, object.Annotations = corev1.NodeStatus{}, nil
	case *corev1.Pod:
		object.Spec = corev1.PodSpec{NodeName: object.Spec.NodeName}
	case *appsv1.StatefulSet:
		object.Spec.Selector, object.Spec.Template.Labels, object.Spec.Template.Spec = nil, nil, corev1.PodSpec{}
	case *corev1.Service:
		object.Spec.Selector = nil
	}
	if object, typed := cached.(metav1.ObjectMetaAccessor); typed {
		metadata := object.GetObjectMeta()
		metadata.SetLabels(shared(metadata.GetLabels()))
		metadata.SetAnnotations(shared(metadata.GetAnnotations()))
	}
	return cache.TransformStripManagedFields()(cached)
}

// The objects of a cluster arrive close together, and most have equal labels and annotations.
var recentMaps = lru.New(256)

// shared returns a recent map with the same content, if there is one. Nothing edits what is in the cache.
func shared(entries map[string]string) map[string]string {
	content := fmt.Sprintf("%q", entries)
	if equal, found := recentMaps.Get(content); found {
		return equal.(map[string]string)
	}
	recentMaps.Add(content, entries)
	return entries
}

var listTurn sync.Mutex

// listingInTurn has informers list one at a time, and trims each list at once. Where the API
// server cannot stream lists, all of them together would be the largest use of memory.
func listingInTurn(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	inner := toolscache.ToListerWatcherWithContext(source)
	list := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		listTurn.Lock()
		defer listTurn.Unlock()
		objects, err := inner.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return objects, meta.EachListItem(objects, func(object runtime.Object) error {
			_, err := trim(object)
			return err
		})
	}
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: inner.WatchWithContext}, kind, resync, indexers)
}

// Package observe builds a cluster's snapshot from Kubernetes and Kudu.
package observe

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// ErrBehind says that the cache lacks one of our own writes, or a claim's end. Its arrival starts another pass.
var ErrBehind = errors.New("the cache lacks our last write")

// Kubernetes reads one cluster's objects.
type Kubernetes struct {
	// Cache has IndexCluster on every kind in Watched. Live reads what is not cached.
	Cache, Live client.Reader

	written    map[types.UID]string
	deleted    map[types.UID]bool
	ties       map[types.UID]*corev1.NodeSelector
	references referenceMemory

	credentials credentialsMemory
}

// Wrote notes the result of a write, so that no snapshot is older.
func (k *Kubernetes) Wrote(object client.Object) {
	if k.written == nil {
		k.written = map[types.UID]string{}
	}
	k.written[object.GetUID()] = object.GetResourceVersion()
}

// Deleted notes a deletion, so that no snapshot shows the object as staying.
func (k *Kubernetes) Deleted(uid types.UID) {
	if k.deleted == nil {
		k.deleted = map[types.UID]bool{}
	}
	k.deleted[uid] = true
}

// Behind says that a cached object is older than our last write to it.
func (k *Kubernetes) Behind(object client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), k.written[object.GetUID()])
	return err == nil && order < 0
}

func (k *Kubernetes) deleting(object client.Object) bool {
	return object.GetDeletionTimestamp() != nil || k.deleted[object.GetUID()]
}

// Snapshot returns what Kubernetes has of a cluster.
func (k *Kubernetes) Snapshot(ctx context.Context, kuduCluster *v1alpha1.KuduCluster) (*cluster.Snapshot, error) {
	s := &cluster.Snapshot{
		Now:        time.Now(),
		Name:       kuduCluster.Name,
		Namespace:  kuduCluster.Namespace,
		Created:    kuduCluster.CreationTimestamp.Time,
		Deleting:   kuduCluster.DeletionTimestamp != nil,
		Generation: kuduCluster.Generation,
		Spec:       kuduCluster.Spec,
		Status:     kuduCluster.Status,
		Masters:    cluster.Group{Servers: map[int]cluster.Server{}},
		TServers:   cluster.Group{Servers: map[int]cluster.Server{}},
		Pools:      map[string]*cluster.Group{},
	}
	var sets appsv1.StatefulSetList
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	var services corev1.ServiceList
	for _, list := range []client.ObjectList{&sets, &pods, &claims, &services} {
		if err := k.list(ctx, kuduCluster, list); err != nil {
			return nil, err
		}
	}
	owned := addSets(s, kuduCluster, sets.Items)
	for _, service := range services.Items {
		if name, ok := parseServerName(service.Name); ok && name.cluster == s.Name && service.DeletionTimestamp == nil {
			groupOf(s, name.group).Services = max(s.Group(name.group).Services, name.ordinal+1)
		}
	}
	present := map[types.UID]bool{kuduCluster.UID: true}
	for _, pod := range pods.Items {
		if name, ok := parseServerName(pod.Name); ok && name.cluster == s.Name {
			if present[pod.UID] = true; k.Behind(&pod) {
				return nil, ErrBehind
			}
			server := s.Group(name.group).Servers[name.ordinal]
			server.Pod = readPod(&pod, k.deleting(&pod))
			// Anyone can give a pod these labels and this name. Only our own are dialled.
			if set := owned[name.group]; set == nil || !metav1.IsControlledBy(&pod, set) {
				server.Pod.IP = ""
			}
			groupOf(s, name.group).Servers[name.ordinal] = server
		}
	}
	for _, claim := range claims.Items {
		if present[claim.UID] = true; k.Behind(&claim) {
			return nil, ErrBehind
		}
		if err := k.addClaim(ctx, s, &claim); err != nil {
			return nil, err
		}
	}
	s.Outside = readOutside(s, services.Items, pods.Items)
	if err := k.addOperations(ctx, s, kuduCluster, present); err != nil {
		return nil, err
	}
	k.forgetAllBut(present)
	addRecordedPools(s, owned)
	return s, errors.Join(k.addZones(ctx, s), k.addSetProblems(ctx, s, owned), k.addReferences(ctx, s), k.addCredentials(ctx, s), k.addRebalancer(ctx, s, kuduCluster, pods.Items))
}

// addSets returns the StatefulSets that the cluster owns, by group.
func addSets(s *cluster.Snapshot, kuduCluster client.Object, sets []appsv1.StatefulSet) map[cluster.GroupID]*appsv1.StatefulSet {
	owned := map[cluster.GroupID]*appsv1.StatefulSet{}
	for _, set := range sets {
		name, ok := parseServerName(set.Name + "-0")
		if !ok || name.cluster != s.Name {
			continue
		}
		if templates := set.Spec.VolumeClaimTemplates; len(templates) > 0 {
			groupOf(s, name.group).ClaimsRecord = new(templates[0].Annotations[cluster.NotePool])
		}
		if metav1.IsControlledBy(&set, kuduCluster) {
			owned[name.group], groupOf(s, name.group).Set = &set, readSet(&set)
		}
	}
	return owned
}

func (k *Kubernetes) list(ctx context.Context, kuduCluster client.Object, into client.ObjectList) error {
	return k.Cache.List(ctx, into, client.InNamespace(kuduCluster.GetNamespace()), client.MatchingFields{IndexCluster: kuduCluster.GetName()}, client.UnsafeDisableDeepCopy)
}

func (k *Kubernetes) forgetAllBut(present map[types.UID]bool) {
	keepOnly(k.written, present)
	keepOnly(k.deleted, present)
	keepOnly(k.ties, present)
}

func keepOnly[V any](entries map[types.UID]V, present map[types.UID]bool) {
	maps.DeleteFunc(entries, func(uid types.UID, _ V) bool { return !present[uid] })
}

func readSet(set *appsv1.StatefulSet) *cluster.StatefulSet {
	read := &cluster.StatefulSet{Replicas: int(*set.Spec.Replicas), Observed: set.Status.ObservedGeneration >= set.Generation, Sizes: map[string]string{}}
	readNote(set.Spec.Template.Annotations[cluster.PodStart], &read.Start)
	for _, template := range set.Spec.VolumeClaimTemplates {
		read.Sizes[template.Name] = template.Spec.Resources.Requests.Storage().String()
	}
	return read
}

// readNote leaves the value empty if the note is absent or spoilt, which makes a pod outdated.
func readNote[T any](note string, into *T) {
	var whole T
	if json.Unmarshal([]byte(note), &whole) == nil {
		*into = whole
	}
}

// A StatefulSet creates a pod well within this time, unless it is refused.
const podCreationGrace = 10 * time.Second

// addSetProblems asks why a StatefulSet lacks a pod. Only its events say.
func (k *Kubernetes) addSetProblems(ctx context.Context, s *cluster.Snapshot, owned map[cluster.GroupID]*appsv1.StatefulSet) error {
	for id, set := range owned {
		if set.Status.ObservedGeneration == 0 || set.Status.Replicas >= *set.Spec.Replicas || s.Now.Sub(set.CreationTimestamp.Time) < podCreationGrace {
			continue
		}
		if refusal, err := k.podRefusal(ctx, set); err != nil {
			return err
		} else if refusal != nil && s.Now.Sub(refusal.FirstTimestamp.Time) > podCreationGrace {
			s.Group(id).Set.Problem = refusal.Message
		}
	}
	return nil
}

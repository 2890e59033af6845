package observe

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

var claimPattern = regexp.MustCompile(`^(data-\d+|wal)-(.+)$`)

func parseClaimName(name string) (disk string, server serverName, ok bool) {
	match := claimPattern.FindStringSubmatch(name)
	if match == nil {
		return "", serverName{}, false
	}
	server, ok = parseServerName(match[2])
	return match[1], server, ok
}

func (k *Kubernetes) addClaim(ctx context.Context, s *cluster.Snapshot, claim *corev1.PersistentVolumeClaim) error {
	disk, name, _ := parseClaimName(claim.Name)
	read := cluster.Claim{
		Name:            claim.Name,
		UID:             string(claim.UID),
		ResourceVersion: claim.ResourceVersion,
		Disk:            disk,
		Created:         claim.CreationTimestamp.Time,
		Labelled:        claim.Labels[cluster.LabelName] == cluster.AppName && claim.Labels[cluster.LabelInstance] == s.Name,
		Restored:        claim.Spec.DataSource != nil || claim.Spec.DataSourceRef != nil,
		// A claim that is being bound names its volume before its status says so.
		Bound:    claim.Spec.VolumeName != "",
		Deleting: k.deleting(claim),
		Request:  claim.Spec.Resources.Requests.Storage().Value(),
		Capacity: claim.Status.Capacity.Storage().Value(),
		Class:    ptr.Deref(claim.Spec.StorageClassName, ""),
		Notes:    claim.Annotations,
	}
	for _, condition := range claim.Status.Conditions {
		if condition.Type == corev1.PersistentVolumeClaimFileSystemResizePending && condition.Status == corev1.ConditionTrue {
			read.ResizePendingSince = condition.LastTransitionTime.Time
		}
	}
	var class storagev1.StorageClass
	err := k.Cache.Get(ctx, client.ObjectKey{Name: read.Class}, &class)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	read.ClassMissing, read.Expandable = apierrors.IsNotFound(err), ptr.Deref(class.AllowVolumeExpansion, false)
	if read.Stranded, err = k.stranded(ctx, claim); err != nil {
		return err
	}
	server := s.Group(name.group).Servers[name.ordinal]
	if read.Deleting && server.Pod != nil && !server.Pod.Deleting {
		if err := k.confirmDeleted(ctx, claim); err != nil {
			return err
		}
	}
	server.Claims = append(server.Claims, read)
	slices.SortFunc(server.Claims, func(a, b cluster.Claim) int { return strings.Compare(a.Disk, b.Disk) })
	groupOf(s, name.group).Servers[name.ordinal] = server
	return nil
}

// confirmDeleted fails with ErrBehind if a deleted claim has gone. Pods and claims are cached
// apart, so the pod beside it may be a new one, which would be stopped to let it go.
func (k *Kubernetes) confirmDeleted(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	var live corev1.PersistentVolumeClaimList
	if err := k.Live.List(ctx, &live, client.InNamespace(claim.Namespace), client.MatchingFields{"metadata.name": claim.Name}); err != nil {
		return err
	}
	if len(live.Items) == 0 || live.Items[0].UID != claim.UID {
		return ErrBehind
	}
	return nil
}

// stranded says why no pod can be scheduled to a claim's local volume, or is empty.
func (k *Kubernetes) stranded(ctx context.Context, claim *corev1.PersistentVolumeClaim) (string, error) {
	// A volume is read once, since a cache of them all would cost more. But it can be made
	// again on another node, so only a new look may say that it is stranded.
	if tie, known := k.ties[claim.UID]; known {
		if why, err := k.whyUnreachable(ctx, claim, tie); why == "" {
			return "", err
		}
	}
	if claim.Spec.VolumeName == "" {
		return "", nil
	}
	var volume corev1.PersistentVolume
	if err := k.Live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, &volume); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	if k.ties == nil {
		k.ties = map[types.UID]*corev1.NodeSelector{}
	}
	k.ties[claim.UID] = nodeTie(volume.Spec.NodeAffinity)
	return k.whyUnreachable(ctx, claim, k.ties[claim.UID])
}

func (k *Kubernetes) whyUnreachable(ctx context.Context, claim *corev1.PersistentVolumeClaim, tie *corev1.NodeSelector) (string, error) {
	if tie == nil {
		return "", nil
	}
	selector, err := nodeaffinity.NewNodeSelector(tie)
	if err != nil {
		return "", err
	}
	var nodes corev1.NodeList
	if err := k.Cache.List(ctx, &nodes, client.UnsafeDisableDeepCopy); err != nil {
		return "", err
	}
	why := fmt.Sprintf("claim %s is tied to a node that no longer exists", claim.Name)
	for _, node := range nodes.Items {
		if !selector.Match(&node) {
			continue
		}
		if !node.Spec.Unschedulable {
			return "", nil
		}
		why = fmt.Sprintf("claim %s is tied to node %s, which is cordoned", claim.Name, node.Name)
	}
	return why, nil
}

// nodeTie returns the nodes that a volume is on, or nil if it can follow its pod within a zone.
func nodeTie(affinity *corev1.VolumeNodeAffinity) *corev1.NodeSelector {
	if affinity == nil || affinity.Required == nil {
		return nil
	}
	for _, term := range affinity.Required.NodeSelectorTerms {
		if len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return strings.Contains(e.Key, "host") || strings.Contains(e.Key, "node")
		}) {
			return affinity.Required
		}
	}
	return nil
}

package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/plan"
)

type fields = map[string]any

// While a disruption budget's status is behind, the API server asks to try again in ten
// seconds. The client would do so by itself, and evict on the strength of an old reading.
const evictionTimeout = 8 * time.Second

// do names every object by its UID, so that nothing is done to a successor of the same name.
func (h *Hook) do(ctx context.Context, action plan.Action) error {
	switch a := action.(type) {
	case plan.NoteClaim:
		return h.patchClaim(ctx, a.Claim, annotations(a.Claim.UID, a.Notes))
	case plan.GrowClaim:
		requests := fields{"storage": resource.NewQuantity(a.Bytes, resource.BinarySI)}
		return h.patchClaim(ctx, a.Claim, fields{"metadata": fields{"uid": a.Claim.UID}, "spec": fields{"resources": fields{"requests": requests}}})
	case plan.NotePod:
		return h.patch(ctx, h.Kubernetes.Patch, h.pod(a.Server), annotations(a.Server.Pod.UID, map[string]string{a.Key: a.Value}))
	case plan.SetGate:
		return h.setGate(ctx, a)
	case plan.EvictPod:
		return h.evict(ctx, a)
	}
	defer h.acted()
	switch a := action.(type) {
	case plan.DeleteClaim:
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: h.named(a.Claim.Name)}
		return h.deleted(a.Claim.UID, h.Kubernetes.Delete(ctx, claim, client.Preconditions{UID: new(types.UID(a.Claim.UID)), ResourceVersion: &a.Claim.ResourceVersion}))
	case plan.DeletePod:
		return h.deleted(a.Server.Pod.UID, h.Kubernetes.Delete(ctx, h.pod(a.Server), client.Preconditions{UID: new(types.UID(a.Server.Pod.UID))}))
	case plan.SetMaintenance:
		return h.Kudu.SetMaintenance(ctx, a.Leader, a.UUID, a.On)
	case plan.Unregister:
		return h.Kudu.UnregisterTServer(ctx, a.Master, a.UUID)
	case plan.Quiesce:
		return h.Kudu.Quiesce(ctx, a.Address, a.On)
	case plan.KeepReplica:
		return h.Kudu.KeepReplica(ctx, kudu.Server{UUID: a.LeaderUUID, Address: a.Leader}, a.Tablet, a.UUID)
	case plan.SetFlag:
		return h.Kudu.SetFlag(ctx, a.Address, a.Name, a.Value)
	case plan.StepDown:
		return h.Kudu.StepDownMaster(ctx, a.Leader.Address, a.Leader.UUID, a.Successor)
	case plan.RemoveMaster:
		return h.Kudu.RemoveMaster(ctx, a.Leader, a.Member.Address, a.Member.UUID)
	}
	return fmt.Errorf("unknown action %T", action)
}

func (h *Hook) evict(ctx context.Context, a plan.EvictPod) error {
	options := &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(a.Server.Pod.UID)}
	if a.DryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	ctx, cancel := context.WithTimeout(ctx, evictionTimeout)
	defer cancel()
	pod := h.pod(a.Server)
	err := h.Kubernetes.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{ObjectMeta: pod.ObjectMeta, DeleteOptions: options})
	if a.DryRun || apierrors.IsTooManyRequests(err) {
		return err
	}
	h.acted()
	return h.deleted(a.Server.Pod.UID, err)
}

func (h *Hook) setGate(ctx context.Context, a plan.SetGate) error {
	gate := corev1.PodCondition{
		Type: cluster.GateCaughtUp, Status: corev1.ConditionFalse, Reason: "CatchingUp",
		Message: cluster.GateMessage(a.Server.Pod.Restarts), LastTransitionTime: metav1.Now(),
	}
	if a.Open {
		gate.Status, gate.Reason = corev1.ConditionTrue, "CaughtUp"
	}
	patchStatus := func(ctx context.Context, pod client.Object, patch client.Patch, _ ...client.PatchOption) error {
		return h.Kubernetes.Status().Patch(ctx, pod, patch)
	}
	return h.patch(ctx, patchStatus, h.pod(a.Server), fields{"metadata": fields{"uid": a.Server.Pod.UID}, "status": fields{"conditions": []any{gate}}})
}

func (h *Hook) patchClaim(ctx context.Context, claim cluster.Claim, change fields) error {
	return h.patch(ctx, h.Kubernetes.Patch, &corev1.PersistentVolumeClaim{ObjectMeta: h.named(claim.Name)}, change)
}

func (h *Hook) patch(ctx context.Context, send func(context.Context, client.Object, client.Patch, ...client.PatchOption) error, object client.Object, change fields) error {
	data, err := json.Marshal(change)
	if err != nil {
		return err
	}
	if err := send(ctx, object, client.RawPatch(types.StrategicMergePatchType, data)); err != nil {
		return err
	}
	h.Writes.Wrote(object)
	return nil
}

func (h *Hook) deleted(uid string, err error) error {
	if err == nil {
		h.Writes.Deleted(types.UID(uid))
	}
	return err
}

func annotations(uid string, notes map[string]string) fields {
	changes := fields{}
	for key, value := range notes {
		if changes[key] = value; value == "" {
			changes[key] = nil
		}
	}
	return fields{"metadata": fields{"uid": uid, "annotations": changes}}
}

func (h *Hook) pod(server cluster.Server) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: h.named(server.Name)}
}

func (h *Hook) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: h.Namespace, Name: name}
}

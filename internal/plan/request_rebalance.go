package plan

import (
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// rebalanceRequested is not kept in the cluster's status, so that a request leaves nothing behind once it is withdrawn.
func (v *view) rebalanceRequested() bool {
	return slices.ContainsFunc(v.runningRequests(v1alpha1.OperationRebalance), func(r *request) bool { return !r.Spec.Cancel })
}

func (v *view) rebalancerIsAtWork() bool {
	return v.Rebalancer != nil && !v.Rebalancer.State.Finished()
}

// finishWithdrawnMoves ends the moves of a request that was cancelled or deleted. One off a leader never ends by itself.
func (v *view) finishWithdrawnMoves() *turn {
	// A run that no step follows is cancelled, and the next release deletes its Job.
	if v.rebalancerIsAtWork() {
		return waiting("Stopping Kudu's rebalancer")
	}
	if v.lastOperation() != "Rebalance" {
		return nil
	}
	// A partial reading may lack the very tablet that moves.
	if now := v.snapshotIsComplete(); now != nil || v.movesInFlight() == 0 {
		return now
	}
	return v.moving(nil)
}

func (v *view) followRebalance(r *request) *Verdict {
	refused := v.Plan == nil && !v.atWantedCounts()
	if v.Stall != nil && (refused || v.Stall.Reason == "RebalancerFailed") {
		return verdict(r, v1alpha1.OperationFailed, "%s", v.Stall.Message)
	}
	if now := v.progress(r, rebalance.name); now != nil {
		return now
	}
	if v.Imbalance != nil && *v.Imbalance != "" {
		return verdict(r, v1alpha1.OperationSucceeded, "Replicas and leaders are as even as the disks and the engine allow")
	}
	return verdict(r, v1alpha1.OperationSucceeded, "Replicas and leaders are even")
}

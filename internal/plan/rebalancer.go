package plan

import (
	"cmp"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// With rebalance.engine kudu, a Job of the chart evens out replicas. It is rendered while status says that it runs.

func (v *view) usesKudusRebalancer() bool {
	return v.Spec.Rebalance.Engine == v1alpha1.EngineKudu
}

// lastRun leaves out a run for an earlier spec, so that an edit ends a running one and retries a failed one.
func (v *view) lastRun() v1alpha1.RebalancerRun {
	if run := v.Status.Rebalancer; run != nil && run.Generation == v.Generation {
		return *run
	}
	return v1alpha1.RebalancerRun{}
}

func (v *view) runningRebalancer() int {
	if run := v.lastRun(); run.State == v1alpha1.OperationRunning {
		return int(run.Number)
	}
	return 0
}

func (v *view) startRebalancer() *turn {
	switch run := v.lastRun(); {
	case len(v.Kudu.Tablets) == 0:
		return nil
	// A run that was cancelled may have left moves that only a hand-off can end.
	case v.movesInFlight() > 0:
		return v.moving(nil)
	case run.State == v1alpha1.OperationFailed:
		v.Stall = cmp.Or(v.Stall, stalled("RebalancerFailed", "Kudu's rebalancer failed: %s. Any edit of the spec runs it again, and rebalance.engine operator does without it.", run.Message))
		return waiting("Kudu's rebalancer failed")
	case run.State == v1alpha1.OperationSucceeded && v.lastStep(v.lastOperation(), evenOutReplicasName).State == v1alpha1.StepDone:
		return nil
	}
	last := cmp.Or(v.Status.Rebalancer, &v1alpha1.RebalancerRun{})
	v.RebalancerRun = &v1alpha1.RebalancerRun{Number: last.Number + 1, Generation: v.Generation, State: v1alpha1.OperationRunning}
	return waiting("Starting Kudu's rebalancer")
}

func (v *view) followRebalancer() *turn {
	v.RebalancerRun = new(v.lastRun())
	if v.Rebalancer != nil {
		v.RebalancerRun.State, v.RebalancerRun.Message = v.Rebalancer.State, v.Rebalancer.Message
	}
	if v.RebalancerRun.State == v1alpha1.OperationSucceeded {
		return nil
	}
	return waiting("Running Kudu's rebalancer. %s", v.RebalancerRun.Message)
}

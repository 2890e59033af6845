package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestKudusRebalancerRunsOncePerSpecAndItsFailureStalls(t *testing.T) {
	f := settled(t, 1, 4)
	f.addTablet("events", gib, 0, 1, 2)
	f.Spec.Rebalance.Engine, f.Status.EvenOutPending = v1alpha1.EngineKudu, true
	require.Zero(t, f.held().RebalanceRun)
	f.Status.Rebalancer = f.decide().RebalancerRun
	require.Equal(t, 1, f.held().RebalanceRun)

	f.Rebalancer = &cluster.Job{State: v1alpha1.OperationFailed, Message: "a tserver is down"}
	f.Status.Rebalancer = f.decide().RebalancerRun
	require.Zero(t, f.held().RebalanceRun)
	f.requireStall("RebalancerFailed", "a tserver is down")

	f.Generation++
	f.Status.Rebalancer, f.Rebalancer = f.decide().RebalancerRun, nil
	require.Equal(t, 2, f.held().RebalanceRun)
	f.Generation++
	require.Zero(t, f.held().RebalanceRun, "an edit ends the run")
}

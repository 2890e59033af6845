package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func (f fixture) withPodUIDs() fixture {
	for _, server := range f.Existing(cluster.Roles...) {
		server.Pod.UID = "first " + server.Name
	}
	return f
}

func (f fixture) ask(name string, spec v1alpha1.KuduOperationSpec) *request {
	r := &request{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	f.Operations = append(f.Operations, r)
	return r
}

func replacing(uuid string) v1alpha1.KuduOperationSpec {
	return v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationReplace, Replace: &v1alpha1.ReplaceRequest{UUID: uuid}}
}

// requirePhase records a pass's verdicts, as the controller does, and checks one of them.
func (f fixture) requirePhase(r *request, phase v1alpha1.OperationPhase, said string) {
	f.t.Helper()
	for _, v := range f.decide().Verdicts {
		v.Operation.Status.Phase, v.Operation.Status.Message = v.Phase, v.Message
		if v.Targets != nil {
			v.Operation.Status.Targets = v.Targets
		}
	}
	f.Operations = filter(f.Operations, func(r *request) bool { return !r.Status.Phase.Finished() })
	require.Equal(f.t, phase, r.Status.Phase, r.Status.Message)
	require.Contains(f.t, r.Status.Message, said)
}

func TestARestartTouchesNothingUntilItsPodsAreRecordedAndEachOnlyOnce(t *testing.T) {
	f := settled(t, 3, 3).withPodUIDs()
	r := f.ask("op", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRestart, Restart: &v1alpha1.RestartRequest{Server: "demo-master-1"}})
	require.Empty(t, f.decide().Tasks)
	f.requirePhase(r, v1alpha1.OperationRunning, "Starting")
	require.Equal(t, []string{"evict demo-master-1"}, f.stopped())

	pod := f.pod(master, 1)
	pod.UID, pod.GateOpen = "second", false
	require.Empty(t, f.stopped())
	f.requirePhase(r, v1alpha1.OperationRunning, "catching up")
	pod.GateOpen = true
	f.requirePhase(r, v1alpha1.OperationSucceeded, "Restarted demo-master-1")
}

func TestARequestedRestartKeepsTheSafetyRulesAndCanBeCancelled(t *testing.T) {
	f := settled(t, 3, 3).withPodUIDs()
	f.addTablet("events", gib, 0, 1, 2).Lagging = []string{"t0"}
	r := f.ask("op", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRestart, Restart: &v1alpha1.RestartRequest{Role: "tserver"}})
	f.requirePhase(r, v1alpha1.OperationRunning, "Starting")
	require.Len(t, r.Status.Targets, 3)
	require.Equal(t, ruleTabletsKeep, f.step().Rule)

	r.Spec.Cancel = true
	require.Nil(t, f.decide().Plan)
	f.requirePhase(r, v1alpha1.OperationCancelled, "")
}

func TestRequestsQueueBehindTheSpecAndEachOther(t *testing.T) {
	f := settled(t, 3, 4).withPodUIDs()
	first := f.ask("first", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationCheck})
	second := f.ask("second", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRebalance})
	f.Spec.TServer.Replicas = 3
	f.requirePhase(first, v1alpha1.OperationPending, "ScaleIn")
	f.Spec.TServer.Replicas = 4
	rendered := f.Rendered
	f.Spec.Paused, f.Rendered = true, nil
	f.requirePhase(first, v1alpha1.OperationPending, "paused")
	f.Spec.Paused, f.Rendered = false, rendered
	f.requirePhase(first, v1alpha1.OperationRunning, "")
	f.requirePhase(second, v1alpha1.OperationPending, "KuduOperation first")
}

func TestARebalanceRunsThoughTheSpecTurnsItOffAndLeavesNothingPending(t *testing.T) {
	f := settled(t, 1, 2).withPodUIDs()
	f.Spec.Rebalance.Enabled = new(false)
	f.addTablet("events", 1, 0)
	f.addTablet("events", 1, 0)
	r := f.ask("op", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRebalance})
	f.requirePhase(r, v1alpha1.OperationRunning, "")
	running := f.decide()
	require.Len(t, running.Run.Moves, 1)
	require.False(t, running.EvenOutPending)

	r.Spec.Cancel, f.Status.Plan, f.Mover = true, running.Plan, &cluster.Mover{Goal: running.Goal}
	require.NotEqual(t, running.Goal, f.decide().Goal, "the mover must stop")
	require.NotNil(t, f.decide().Plan, "the reading may be older than the mover's first move")
	require.Equal(t, &v1alpha1.Progress{}, f.decide().Plan.Steps[1].Progress, "a move that is given up is not done")
	f.Mover, f.Kudu.Problem = nil, "no leader answered"
	require.NotNil(t, f.decide().Plan, "the reading may lack the tablet that moves")
	f.Kudu.Problem, f.Kudu.Tablets[0].Members[0].Leaving = "", true
	require.Equal(t, &Run{Limits: cluster.LimitsOf(f.Spec.Rebalance)}, f.decide().Run, "a move in flight is finished, and no other begun")
}

func TestACancelledRebalanceStopsKudusRebalancerAndWaitsForThat(t *testing.T) {
	for _, pending := range []bool{false, true} {
		f := settled(t, 1, 2).withPodUIDs()
		f.Spec.Rebalance.Enabled, f.Spec.Rebalance.Engine = new(false), v1alpha1.EngineKudu
		f.addTablet("events", 1, 0)
		r := f.ask("op", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRebalance})
		f.requirePhase(r, v1alpha1.OperationRunning, "")
		running := f.decide()
		f.Status.Plan, f.Status.Rebalancer, f.Status.EvenOutPending = running.Plan, running.RebalancerRun, pending
		f.Rebalancer = &cluster.Job{State: v1alpha1.OperationRunning}
		require.NotNil(t, f.decide().RebalancerRun)

		r.Spec.Cancel = true
		require.Nil(t, f.decide().RebalancerRun)
		require.Equal(t, "Stopping Kudu's rebalancer", f.step().Message)
	}
}

func TestAReplaceOfADeadServerJumpsTheQueueAndSparesItsSuccessor(t *testing.T) {
	f := settled(t, 3, 3).withPodUIDs()
	f.addTablet("events", gib, 0, 1, 2)
	f.crash(tserver, 2, time.Hour, "I/O error")
	f.requirePhase(f.ask("blocked", v1alpha1.KuduOperationSpec{Type: v1alpha1.OperationRebalance}), v1alpha1.OperationRunning, "")
	require.Equal(t, "t2", f.decide().Servers[5].UUID, "status must show what to ask for")

	r := f.ask("op", replacing("t2"))
	require.Empty(t, actions[DeleteClaim](f))
	f.requirePhase(r, v1alpha1.OperationRunning, "")
	require.Len(t, actions[DeleteClaim](f), 1)
	require.Equal(t, []string{"delete demo-tserver-2"}, f.stopped())

	// The new claim's server has not answered yet, and Kudu still lists the old identity there.
	delete(f.claim(tserver, 2).Notes, cluster.NoteServerUUID)
	f.Operations = nil
	again := f.ask("again", replacing("t2"))
	f.requirePhase(again, v1alpha1.OperationPending, "do not say")
	f.claim(tserver, 2).Notes[cluster.NoteServerUUID] = "new"
	f.requirePhase(again, v1alpha1.OperationSucceeded, "Nothing was done")
	require.Empty(t, actions[DeleteClaim](f))
}

func TestAReplaceCanBeCancelledUntilAClaimIsDeleted(t *testing.T) {
	for deleted, phase := range map[bool]v1alpha1.OperationPhase{false: v1alpha1.OperationCancelled, true: v1alpha1.OperationRunning} {
		f := settled(t, 3, 3).withPodUIDs()
		r := f.ask("op", replacing("m1"))
		f.requirePhase(r, v1alpha1.OperationRunning, "")
		r.Spec.Cancel, f.claim(master, 1).Deleting = true, deleted
		require.Equal(t, deleted, len(f.stopped()) > 0)
		f.requirePhase(r, phase, "")
	}
}

func TestAReplaceNeverGivesUpTheOnlyCopy(t *testing.T) {
	f := settled(t, 1, 3).withPodUIDs()
	f.requirePhase(f.ask("master", replacing("m0")), v1alpha1.OperationFailed, "no other master")
	f.addTablet("scratch", gib, 1)
	f.crash(tserver, 1, time.Hour, "I/O error")
	f.requirePhase(f.ask("tserver", replacing("t1")), v1alpha1.OperationFailed, `table "scratch" has no other copy`)
	require.Empty(t, actions[DeleteClaim](f))
}

func TestAReplaceDoesNotWaitToDrainTheServerThatIsTheTrouble(t *testing.T) {
	for lagging, deletions := range map[string]int{"t2": 1, "t1": 0} {
		f := settled(t, 1, 3).withPodUIDs()
		tablet := f.addTablet("events", gib, 0, 1, 2)
		tablet.Health, tablet.Lagging, f.TroubledSince = cluster.UnderReplicated, []string{lagging}, f.Now.Add(-time.Hour)
		f.requirePhase(f.ask("op", replacing("t2")), v1alpha1.OperationRunning, "")
		f.pod(tserver, 2).QuiescedAt = f.Now
		require.Len(t, actions[DeleteClaim](f), deletions)
	}
}

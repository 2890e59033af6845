package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// aboutToEvict has tserver 2 quiesced, with nothing left to wait for.
func aboutToEvict(t *testing.T) fixture {
	f := settled(t, 3, 3)
	f.addTablet("events", gib, 0, 1, 2)
	f.render(tserver, newTemplate)
	f.pod(tserver, 2).QuiescedAt, f.Kudu.TServers[2].Quiescing = f.Now, true
	return f
}

func TestRestartHandsOffThenQuiescesThenEvicts(t *testing.T) {
	f := settled(t, 3, 3)
	tablet := f.addTablet("events", gib, 2, 1, 0)
	f.render(tserver, newTemplate)
	require.Equal(t, "t2", f.decide().Run.Handoffs[0].From)

	tablet.Leader = "t0"
	steps := f.decide().Tasks[0].Actions
	require.True(t, steps[0].(EvictPod).DryRun)
	require.Equal(t, cluster.PodQuiesced, steps[1].(NotePod).Key)
	require.True(t, steps[2].(Quiesce).On)

	f.pod(tserver, 2).QuiescedAt, f.Kudu.TServers[2].Scanners = f.Now, 1
	require.Empty(t, f.stopped())
	f.pod(tserver, 2).QuiescedAt = f.Now.Add(-scanPatience)
	require.Equal(t, []string{"evict demo-tserver-2"}, f.stopped())
}

func TestOnlyHandOffsGoAheadOfTheDisruptionBudget(t *testing.T) {
	f := settled(t, 3, 3)
	tablet := f.addTablet("events", gib, 2, 1, 0)
	f.render(tserver, newTemplate)
	f.pod(tserver, 0).GateUnseen = true
	require.NotEmpty(t, f.decide().Run.Handoffs)

	tablet.Leader = "t0"
	require.Empty(t, actions[EvictPod](f))
	require.Equal(t, "Waiting for Kubernetes to count demo-tserver-0 as ready", f.step().Message)

	f = aboutToEvict(t)
	f.pod(tserver, 0).GateUnseen = true
	require.Empty(t, f.stopped())
}

func TestNoRestartTakesAMajority(t *testing.T) {
	require.Equal(t, []string{"evict demo-tserver-2"}, aboutToEvict(t).stopped())

	for _, test := range []struct {
		rule    string
		disturb func(fixture)
	}{
		{"TabletsKeepMajority", func(f fixture) { f.Kudu.Tablets[0].Lagging = []string{"t1"} }},
		{"TabletsKeepMajority", func(f fixture) { f.Kudu.Problem = "cannot list tables" }},
		{"ReplicasCaughtUp", func(f fixture) { f.Kudu.TServers[1].Starting = 1 }},
		{"OneServerAtATime", func(f fixture) { f.pod(tserver, 0).Deleting = true }},
		{"BadChangeStops", func(f fixture) { f.crash(master, 2, time.Minute, "unknown command line flag") }},
	} {
		t.Run(test.rule, func(t *testing.T) {
			f := aboutToEvict(t)
			test.disturb(f)
			require.Equal(t, test.rule, f.step().Rule)
			require.Empty(t, f.stopped())
			require.Equal(t, []Quiesce{{f.Server(tserver, 2).Address, false}}, actions[Quiesce](f), "a blocked server must serve scans")
		})
	}
}

func TestOverrideLiftsOnlyItsRule(t *testing.T) {
	f := aboutToEvict(t)
	f.Kudu.Tablets[0].Lagging = []string{"t1"}
	f.Spec.OverrideRule = v1alpha1.RuleReplicasCaughtUp
	require.Empty(t, f.stopped())
	f.Spec.OverrideRule = v1alpha1.RuleTabletsKeepMajority
	require.Equal(t, []string{"delete demo-tserver-2"}, f.stopped())
	require.Equal(t, "RuleOverridden", f.decide().Tasks[0].Events[1].Reason)
	f.removePod(tserver, 0)
	require.Empty(t, f.stopped())
}

func TestServerWithTheOnlyReplicaIsNotQuiesced(t *testing.T) {
	f := settled(t, 1, 1)
	f.addTablet("single", gib, 0)
	f.render(tserver, newTemplate)
	require.Empty(t, actions[Quiesce](f))
	require.Equal(t, []string{"evict demo-tserver-0"}, f.stopped())
	require.Contains(t, f.decide().Tasks[0].Events[1].Message, `"single"`)
}

func TestLeaderMasterStepsDownAndGoesLast(t *testing.T) {
	f := settled(t, 3, 1)
	f.Kudu.Masters[0].Role, f.Kudu.Masters[2].Role = "", cluster.RoleLeader
	f.render(master, newTemplate)
	require.Equal(t, []string{"evict demo-master-1"}, f.stopped())

	f.pod(master, 0).Started, f.pod(master, 1).Started = f.Rendered[master], f.Rendered[master]
	f.Kudu.Masters[0].Registered = nil
	require.Empty(t, f.stopped())
	require.Equal(t, "m1", actions[StepDown](f)[0].Successor)

	f.Kudu.MasterConfig[1].Lagging = true
	require.Equal(t, "MastersKeepMajority", f.step().Rule)
}

func TestBrokenOutdatedPodGoesEvenWhileUnhealthy(t *testing.T) {
	f := settled(t, 1, 3)
	f.addTablet("events", gib, 0, 1, 2)
	f.crash(tserver, 1, time.Minute, "bad flag")
	require.Empty(t, f.stopped())
	f.render(tserver, newTemplate)
	require.Equal(t, []string{"delete demo-tserver-1"}, f.stopped())
	f.TServers.Set.Observed = false
	require.Empty(t, f.stopped(), "it would come back with the old template")
}

func TestNewChartAloneRestartsNothing(t *testing.T) {
	f := settled(t, 1, 1)
	f.render(tserver, func(start *cluster.Start) { start.Template, start.Flags = "new", map[string]string{"new_default": "1"} })
	decision := f.decide()
	require.Nil(t, decision.Plan)
	require.Empty(t, decision.Tasks)
	require.Contains(t, decision.Servers[1].Message, "next restart")
}

func TestWhatANewChartAddsToAUsersFlagRestartsNothing(t *testing.T) {
	f := settled(t, 1, 1)
	f.AskedFlags, f.pod(tserver, 0).Started.Flags = []string{"an_acl"}, map[string]string{"an_acl": "alice"}
	specify := func(users string) {
		f.Spec.Flags = v1alpha1.Flags{"--an-acl": {Raw: []byte(`"` + users + `"`)}}
		f.render(tserver, func(start *cluster.Start) {
			start.Flags, start.AskedFlags = map[string]string{"an_acl": "kudu," + users}, []string{"an_acl"}
		})
	}
	specify("alice")
	require.Nil(t, f.decide().Plan)
	require.Contains(t, f.decide().Servers[1].Message, "next restart")
	specify("bob")
	require.Equal(t, "RestartTServers", f.step().Name)
}

func TestFlagIsSetLiveWhereKuduAllows(t *testing.T) {
	changed := func(flag cluster.Flag) fixture {
		f := settled(t, 1, 1)
		f.render(tserver, func(start *cluster.Start) { start.Flags, start.AskedFlags = map[string]string{"a": "2"}, []string{"a"} })
		require.Empty(t, f.decide().Tasks)
		require.Equal(t, []string{"a"}, f.decide().WantFlags)
		f.AskedFlags, f.Kudu.TServers[0].Flags = []string{"a"}, map[string]cluster.Flag{"a": flag}
		return f
	}
	require.Equal(t, "RestartTServers", changed(cluster.Flag{}).step().Name)

	unsafe := changed(cluster.Flag{Runtime: true, Unsafe: true})
	require.Equal(t, "RestartTServers", unsafe.step().Name)
	require.Empty(t, actions[SetFlag](unsafe))
	unsafe.render(tserver, func(start *cluster.Start) { start.Flags["unlock_unsafe_flags"] = "true" })
	unsafe.pod(tserver, 0).Started.Flags = map[string]string{"unlock_unsafe_flags": "true"}
	require.Len(t, actions[SetFlag](unsafe), 1)

	f := changed(cluster.Flag{Value: "1", IsDefault: true, Runtime: true})
	require.Nil(t, f.decide().Plan)
	require.Equal(t, "2", actions[SetFlag](f)[0].Value)
	require.JSONEq(t, `{"restarts": 0, "values": {"a": "2"}, "defaults": {"a": "1"}}`, actions[NotePod](f)[1].Value)

	f.pod(tserver, 0).LiveFlags = cluster.LiveFlags{Values: map[string]string{"a": "2"}, Defaults: map[string]string{"a": "1"}}
	require.Empty(t, actions[SetFlag](f))
	f.pod(tserver, 0).Restarts++
	require.Len(t, actions[SetFlag](f), 1, "the container may have read the old flags")
	f.render(tserver, func(start *cluster.Start) { start.Flags, start.AskedFlags = nil, nil })
	require.Equal(t, "1", actions[SetFlag](f)[0].Value)
}

func TestVersionsChangeInKudusOrder(t *testing.T) {
	f := settled(t, 1, 1)
	f.Spec.Image.Tag = "1.19.0-ubuntu"
	require.Equal(t, map[cluster.Role]string{master: "kudu:1.18.1"}, f.held().Images)
	f.pod(tserver, 0).Started.Image, f.Kudu.TServers[0].Version = "kudu:1.19.0-ubuntu", "1.19.0"
	require.Empty(t, f.held().Images)

	f.pod(master, 0).Started.Image, f.TServers.Set.Start.Image = "kudu:1.19.0-ubuntu", "kudu:1.19.0-ubuntu"
	f.Spec.Image.Tag = "1.18.1"
	require.Equal(t, map[cluster.Role]string{tserver: "kudu:1.19.0-ubuntu"}, f.held().Images)
}

func TestVersionOfAnUnreadableTagComesFromItsFirstServer(t *testing.T) {
	f := settled(t, 1, 2)
	f.Spec.Image.Tag = "latest"
	require.Nil(t, f.decide().Stall)
	f.pod(tserver, 1).Started.Image, f.Kudu.TServers[1].Version = "kudu:latest", "1.21.0"
	f.requireStall("UnsupportedVersion", "from Kudu 1.18 to 1.21")
	f.Spec.Image.AllowUnsupportedVersionChange = true
	require.Nil(t, f.decide().Stall)
	f.Spec.Image.Tag = "1.16.0"
	f.requireStall("UnsupportedVersion", "1.17 or later")
}

func TestGateOpensOnlyOnceRaftHasCaughtUp(t *testing.T) {
	f := settled(t, 1, 3)
	tablet := f.addTablet("events", gib, 0, 1, 2)
	f.pod(tserver, 1).GateCurrent, tablet.Lagging = false, []string{"t1"}
	require.False(t, actions[SetGate](f)[0].Open)
	tablet.Lagging, tablet.Health = nil, cluster.UnderReplicated
	require.False(t, actions[SetGate](f)[0].Open)
	tablet.Health = cluster.Healthy
	require.True(t, actions[SetGate](f)[0].Open)
}

func TestPodThatABadChangeLeftSilentIsNamedAndRestartedFirst(t *testing.T) {
	f := settled(t, 1, 3)
	f.pod(tserver, 0).GateOpen, f.Kudu.TServers[0].Problem = false, "not authorized"
	f.requireStall("ServerUnreachable", "demo-tserver-0")
	f.render(tserver, newTemplate)
	require.Equal(t, []string{"evict demo-tserver-0"}, f.stopped())
}

func TestCrashAfterALiveChangeDoesNotInterruptTheReplay(t *testing.T) {
	f := settled(t, 1, 1)
	f.render(tserver, func(start *cluster.Start) { start.Flags, start.AskedFlags = map[string]string{"a": "2"}, []string{"a"} })
	f.crash(tserver, 0, time.Second, "")
	require.Equal(t, []string{"delete demo-tserver-0"}, f.stopped())
	f.pod(tserver, 0).LiveFlags, f.pod(tserver, 0).Restarts = cluster.LiveFlags{Values: map[string]string{"a": "2"}}, 1
	require.Empty(t, f.stopped())
}

package helmcharts_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
)

const (
	alive       = "300ms,NONE"
	dead        = "90000ms,NONE"
	maintenance = "300ms,MAINTENANCE_MODE"
	silence     = "exit 1"
)

func (j *job) hook(name, values string) string {
	return j.run(render(j.t, values)["Job/demo-"+name].(*batchv1.Job))
}

// fourTServers is a cluster whose last tserver is empty, for a hook that is rendered with three.
func fourTServers(t *testing.T) *job {
	j := newJob(t, render(t, "tserver: {replicas: 4}"))
	j.register(alive, alive, alive, alive)
	j.place(0, 1, 2)
	return j
}

func TestPrepareAsksNothingOfAClusterThatDoesNotExist(t *testing.T) {
	j := newJob(t, nil)
	assert.Equal(t, "ok: There is no cluster yet.\n", j.hook("prepare", ""))
	assert.Empty(t, j.read("calls"))
}

func TestPrepareRefusesWhatNeedsTheOperator(t *testing.T) {
	assert.Contains(t, fourTServers(t).hook("prepare", "master: {replicas: 5}"),
		"failed: master.replicas cannot change from 3 to 5. Adding or removing masters and growing volumes need the operator.")
}

func TestAnUpgradeSkipsPrepareOnlyIfHelmSeesThatNoTServerGoes(t *testing.T) {
	const pool = "tserver: {pools: {fast: {replicas: 0}}}"
	scaleByHand := func(id string, replicas int32) func(objects) {
		return func(live objects) { live.statefulSet(id).Spec.Replicas = &replicas }
	}
	for name, c := range map[string]struct {
		from, to string
		arrange  func(objects)
		skips    bool
	}{
		"of an annotation":             {to: "tserver: {ui: {annotations: {team: storage}}}", skips: true},
		"to more tservers":             {to: "tserver: {replicas: 4}", skips: true},
		"to fewer":                     {from: "tserver: {replicas: 4}"},
		"to fewer, while hibernated":   {from: "{hibernated: true, tserver: {replicas: 4}}"},
		"that gives a pool its turn":   {from: pool, to: "tserver: {rollingPool: fast, pools: {fast: {replicas: 0}}}"},
		"with a keytab to check":       {from: kerberized(""), to: kerberized("")},
		"after a scale-out by hand":    {arrange: scaleByHand("tserver", 4)},
		"without a pool grown by hand": {from: pool, arrange: scaleByHand("tserver-fast", 1)},
		"beside an earlier drain":      {arrange: func(live objects) { live["Job/demo-prepare"] = render(t, "")["Job/demo-prepare"] }},
		"with no StatefulSet":          {arrange: func(live objects) { delete(live, "StatefulSet/demo-tserver") }},
		"that can look at nothing":     {arrange: func(live objects) { clear(live) }},
	} {
		t.Run(name, func(t *testing.T) {
			live := render(t, c.from)
			delete(live, "Job/demo-prepare")
			if c.arrange != nil {
				c.arrange(live)
			}
			upgrade := install{name: "demo", values: c.to, upgrade: true, existing: slices.Collect(maps.Values(live))}
			events := upgrade.mustRender(t)["Job/demo-prepare"].(*batchv1.Job).Annotations["helm.sh/hook"]
			assert.Equal(t, !c.skips, strings.Contains(events, "pre-upgrade"))
			assert.Contains(t, events, "pre-rollback")
		})
	}
}

func TestSilentMastersBlockAScaleInButNoRepair(t *testing.T) {
	j := fourTServers(t)
	j.program("tserver-list", silence)
	assert.Contains(t, j.hook("prepare", "tserver: {replicas: 4}"), "ok: No tserver is to be removed")
	assert.Contains(t, j.hook("prepare", ""), "failed: Cannot show")
}

func TestADrainEndsOnlyIfTheServerAndTheCatalogShowNoReplica(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*job)
		want    string
	}{
		"with tombstones":                           {func(j *job) { j.program("remote_replica-list", oneTombstone) }, "ok: No replica is left on demo-tserver-3"},
		"that never started":                        {func(j *job) { j.program("remote_replica-list", silence); j.register(alive, alive, alive) }, "ok: No replica"},
		"with a replica of its own":                 {func(j *job) { j.program("remote_replica-list", oneReplica) }, "failed: .* 1 replicas were left"},
		"that the catalog names":                    {func(j *job) { j.place(3) }, "failed: .* 1 replicas were left"},
		"that is silent and has data":               {func(j *job) { j.program("remote_replica-list", silence); j.place(3) }, "failed: .* does not answer, and holds 1"},
		"that is silent, with a soft-deleted table": {func(j *job) { j.program("remote_replica-list", silence); j.program("table-list", "echo old") }, "failed: .* may hold part"},
		"that has yet to register":                  {func(j *job) { j.register(alive, alive, alive) }, "failed: .* has not registered"},
		"with an unreadable catalog":                {func(j *job) { j.program("web", `echo '{"error":"no"}'`) }, "failed: .* did not show its catalog"},
		"that was added by hand and is quiet":       {func(j *job) { j.live = render(j.t, ""); j.register(alive, alive, alive, dead); j.place(3) }, "failed: .* 1 replicas were left"},
		"whose ConfigMap is missing":                {func(j *job) { delete(j.live, "ConfigMap/demo-config"); j.place(3) }, "failed: .* 1 replicas were left"},
		"that was added by hand":                    {func(j *job) { j.live = render(j.t, ""); j.place(3) }, "failed: .* 1 replicas were left"},
	} {
		t.Run(name, func(t *testing.T) {
			j := fourTServers(t)
			c.arrange(j)
			assert.Regexp(t, "^"+c.want, j.hook("prepare", ""))
		})
	}
}

func TestMaintenanceOutlastsOnlyADrainThatSucceeds(t *testing.T) {
	j := fourTServers(t)
	j.hook("prepare", "")
	assert.Regexp(t, "enter_maintenance .* u3", j.read("calls"))
	assert.NotContains(t, j.read("calls"), "exit_maintenance")

	j.register(alive, alive, alive, maintenance)
	j.program("remote_replica-list", `[[ $1 == demo-tserver-1.* ]] || printf 'Tablet id: t%s\nData state: TABLET_DATA_READY\n' "${1:13:1}"`)
	j.hook("prepare", "rebalance: {enabled: false}")
	assert.Regexp(t, "move_replica .* t3 u3 u1\n(.*\n)*tserver state exit_maintenance .* u3\n$", j.read("calls"))
	assert.NotContains(t, j.read("calls"), "cluster rebalance")
}

func TestASoftDeletedTableNeedsItsServersToo(t *testing.T) {
	j := fourTServers(t)
	j.program("table-list", `[[ $3 != *=true ]] || echo 'old $(events) num_tablets:2 num_replicas:5 live_row_count:0'`)
	assert.Contains(t, j.hook("prepare", ""), "failed: Cannot go down to 3 tservers: these tables have more replicas than that: old $(events).")
	assert.NotContains(t, j.read("calls"), "maintenance")
}

func TestSettleUnregistersOnlyRemovedServersThatHaveStopped(t *testing.T) {
	j := fourTServers(t)
	assert.Regexp(t, "failed: Cannot unregister.* still runs", j.hook("settle", ""))
	j.register(alive, alive, dead, dead)
	assert.Regexp(t, "failed: The cluster has not come up: demo-tserver-2", j.hook("settle", ""))
	assert.NotContains(t, j.read("calls"), "unregister")

	j.register(alive, alive, alive, dead)
	assert.Contains(t, j.hook("settle", ""), "ok: ")
	assert.Regexp(t, "tserver unregister .* u3 ", j.read("calls"))
}

func TestSettleEndsOnlyTheMaintenanceThatAFinishedDrainLeft(t *testing.T) {
	j := fourTServers(t)
	j.register(maintenance, alive, maintenance, maintenance)
	j.program("remote_replica-list", `[[ $1 != demo-tserver-2.* ]] || `+oneReplica)
	assert.Contains(t, j.hook("settle", "tserver: {replicas: 4}"), "run: kudu tserver state exit_maintenance")
	assert.Regexp(t, "exit_maintenance .* u3", j.read("calls"))
	assert.NotRegexp(t, "exit_maintenance .* u[02]", j.read("calls"))
}

func TestAMaintenanceMarkWithoutAnAddressStopsNoDrain(t *testing.T) {
	j := fourTServers(t)
	j.program("tserver-list", "echo gone,,-1ms,MAINTENANCE_MODE; for i in 0 1 2 3; do echo u$i,demo-tserver-$i.db.svc.cluster.local:7050,"+alive+"; done")
	j.program("remote_replica-list", `[[ $1 != demo-tserver-3.* || -e $ROOT/moved ]] || `+oneReplica)
	j.program("tablet-change_config", `touch "$ROOT/moved"`)
	assert.Contains(t, j.hook("prepare", ""), "ok: No replica is left")
}

func TestADeadServerIsNotLeftInMaintenance(t *testing.T) {
	j := fourTServers(t)
	j.register(alive, alive, alive, "90000ms,MAINTENANCE_MODE")
	j.program("remote_replica-list", silence)
	j.place(3)
	assert.Contains(t, j.hook("prepare", ""), "does not answer")
	assert.Regexp(t, "exit_maintenance .* u3", j.read("calls"))
}

func TestSettleRebalancesOnlyForAServerThatLacksItsShare(t *testing.T) {
	const idle = "ok: Every tserver has registered, and there is nothing to move."
	for name, c := range map[string]struct {
		values, first string
		placement     []int
		want          string
	}{
		"with a new server":     {"", alive, []int{0, 0, 1, 1}, "ok: " + balanced},
		"when it is turned off": {"rebalance: {enabled: false}", alive, []int{0, 0, 1, 1}, idle},
		"with no tables":        {"", alive, nil, idle},
		"when nearly even":      {"", alive, []int{0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2}, idle},
		"during maintenance":    {"", maintenance, []int{0, 0, 1, 1}, "ok: Not rebalancing"},
	} {
		j := newJob(t, render(t, ""))
		j.register(c.first, alive, alive)
		j.place(c.placement...)
		j.program("remote_replica-list", oneReplica)
		assert.Contains(t, j.hook("settle", c.values), c.want, name)
	}
}

func TestSettleStopsRebalancingWhenALaterDrainBegins(t *testing.T) {
	j := newJob(t, render(t, ""))
	j.register(alive, alive, alive)
	j.place(0, 0, 1, 1)
	j.program("cluster-rebalance", `cd "$ROOT"; sed -i s/NONE/MAINTENANCE_MODE/ bin/tserver-list; while kill -0 "$JOB"; do :; done`)
	assert.Contains(t, j.hook("settle", ""), "failed: Stopped rebalancing")
}

func TestStoppedServersAreNotWaitedFor(t *testing.T) {
	for _, values := range []string{"hibernated: true", "suspend: demo-tserver-0"} {
		assert.NotContains(t, render(t, values), "Job/demo-settle")
	}
}

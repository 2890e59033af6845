package plan

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const (
	// These two serve as roles and as groups.
	master  = "master"
	tserver = "tserver"
	gib     = 1 << 30
)

// fixture is a settled, healthy cluster that a test then disturbs. UUIDs are m0, m1... and t0, t1...
type fixture struct {
	*cluster.Snapshot
	t *testing.T
}

func settled(t *testing.T, masters, tservers int) fixture {
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	size := resource.MustParse("10Gi")
	f := fixture{t: t, Snapshot: &cluster.Snapshot{
		Now: now, Name: "demo", Namespace: "db", Created: now.Add(-2 * time.Hour), Generation: 1,
		Spec: v1alpha1.KuduClusterSpec{
			Image:         v1alpha1.Image{Repository: "kudu", Tag: "1.18.1"},
			ClusterDomain: "cluster.local",
			Master:        v1alpha1.Master{Replicas: int32(masters), Storage: v1alpha1.MasterStorage{Size: size}},
			TServer:       v1alpha1.TServer{Replicas: int32(tservers), Storage: v1alpha1.TServerStorage{Size: size, DataDisks: 1}},
		},
		Status:   v1alpha1.KuduClusterStatus{SettledTServers: int32(tservers), ReadyTServers: int32(tservers), ClusterID: "id"},
		Rendered: cluster.Rendered{},
		Kudu:     cluster.Kudu{ReadAt: now, ClusterID: "id", LagKnown: true},
	}}
	var ordinals []int
	for ordinal := range masters {
		ordinals = append(ordinals, ordinal)
	}
	for group, count := range map[cluster.GroupID]int{master: masters, tserver: tservers} {
		start := cluster.Start{Image: "kudu:1.18.1", Masters: masters, Flags: map[string]string{}}
		f.Rendered[group] = start
		*f.Group(group) = cluster.Group{Set: &cluster.StatefulSet{Replicas: count, Start: start, Observed: true}, Services: count, Servers: map[int]cluster.Server{}}
		for _, server := range f.Servers(group, count) {
			long := now.Add(-time.Hour)
			server.Pod = &cluster.Pod{
				Created: long, Since: long, Up: true, GateOpen: true, GateCurrent: true, Started: start,
				MasterFiles: fmt.Sprintf("masters=%s mayFound=false mayJoin=-1", formatOrdinals(ordinals)),
			}
			server.Claims = []cluster.Claim{{
				Name: "data-0-" + server.Name, Disk: "data-0", Created: long, Labelled: true, Bound: true, Request: 10 * gib, Capacity: 10 * gib,
				Notes: map[string]string{
					cluster.NoteClusterID: "id", cluster.NoteMasters: formatOrdinals(ordinals), cluster.NoteVersion: "1.18.1",
					cluster.NoteServerUUID: fmt.Sprintf("%.1s%d", server.Role, server.Ordinal),
					cluster.NoteFormat:     toJSON((&view{Snapshot: f.Snapshot}).format(group)),
				},
			}}
			f.Group(group).Servers[server.Ordinal] = server
		}
	}
	var registered []string
	for _, server := range f.Servers(tserver, tservers) {
		registered = append(registered, fmt.Sprint("t", server.Ordinal))
		f.Kudu.TServers = append(f.Kudu.TServers, cluster.TServer{UUID: registered[server.Ordinal], Address: server.Address, Version: "1.18.1", Registered: true})
	}
	for _, server := range f.Servers(master, masters) {
		uuid := fmt.Sprint("m", server.Ordinal)
		f.Kudu.Masters = append(f.Kudu.Masters, cluster.Master{Address: server.Address, UUID: uuid, ClusterID: "id", Version: "1.18.1", Registered: registered})
		f.Kudu.MasterConfig = append(f.Kudu.MasterConfig, cluster.MasterMember{UUID: uuid, Address: server.Address, Voter: true})
	}
	f.Kudu.Masters[0].Role = cluster.RoleLeader
	return f
}

// addTablet puts a tablet on the tservers, of which the first leads.
func (f fixture) addTablet(table string, bytes int64, tservers ...int) *cluster.Tablet {
	tablet := cluster.Tablet{
		ID: fmt.Sprint("tablet", len(f.Kudu.Tablets)), TableID: table, TableName: table, Bytes: bytes,
		ReplicationFactor: len(tservers), Health: cluster.Healthy, Leader: fmt.Sprint("t", tservers[0]),
	}
	for _, ordinal := range tservers {
		tablet.Members = append(tablet.Members, cluster.Member{UUID: fmt.Sprint("t", ordinal), Voter: true})
		f.Kudu.TServers[ordinal].Replicas++
		f.Kudu.TServers[ordinal].Bytes += bytes
	}
	f.Kudu.Tablets = append(f.Kudu.Tablets, tablet)
	return &f.Kudu.Tablets[len(f.Kudu.Tablets)-1]
}

func (f fixture) pod(group cluster.GroupID, ordinal int) *cluster.Pod {
	return f.Server(group, ordinal).Pod
}

func (f fixture) claim(group cluster.GroupID, ordinal int) *cluster.Claim {
	return &f.Server(group, ordinal).Claims[0]
}

func (f fixture) removePod(group cluster.GroupID, ordinal int) {
	server := f.Server(group, ordinal)
	server.Pod = nil
	f.Group(group).Servers[ordinal] = server
}

// crash takes a server down, some time ago.
func (f fixture) crash(group cluster.GroupID, ordinal int, ago time.Duration, message string) {
	pod := f.pod(group, ordinal)
	pod.Up, pod.GateOpen, pod.Since, pod.Fault = false, false, f.Now.Add(-ago), &cluster.Fault{Reason: "Error", Message: message, Crashes: 3}
	if group == master {
		f.Kudu.Masters[ordinal] = cluster.Master{Address: f.Kudu.Masters[ordinal].Address, Problem: "refused"}
		f.Kudu.MasterConfig[ordinal].Lagging = true
		return
	}
	down := &f.Kudu.TServers[ordinal]
	down.Problem, down.Silence = "refused", ago
	for i, tablet := range f.Kudu.Tablets {
		if slices.ContainsFunc(tablet.Members, func(m cluster.Member) bool { return m.UUID == down.UUID }) {
			f.Kudu.Tablets[i].Health, f.Kudu.Tablets[i].Lagging = cluster.UnderReplicated, slices.Concat(tablet.Lagging, []string{down.UUID})
		}
	}
}

// drain puts a tserver into our maintenance mode.
func (f fixture) drain(ordinal int) {
	f.Kudu.TServers[ordinal].Maintenance = true
	f.claim(tserver, ordinal).Notes[cluster.NoteMaintenance] = fmt.Sprint("t", ordinal)
}

// render changes what a group's new pods get.
func (f fixture) render(group cluster.GroupID, change func(*cluster.Start)) {
	start := f.Rendered[group]
	change(&start)
	f.Rendered[group], f.Group(group).Set.Start = start, start
}

func newTemplate(start *cluster.Start) { start.Asked, start.Template = "new", "new" }

func (f fixture) decide() Decision {
	planner := New(f.Snapshot)
	_, stall := planner.Hold()
	return planner.Decide(stall)
}

func (f fixture) held() cluster.Held {
	held, stall := New(f.Snapshot).Hold()
	require.Nil(f.t, stall)
	return held
}

// step returns the step that a decision is at.
func (f fixture) step() v1alpha1.Step {
	plan := f.decide().Plan
	require.NotNil(f.t, plan)
	step, _ := cluster.First(plan.Steps, func(s v1alpha1.Step) bool { return s.State != v1alpha1.StepDone })
	return step
}

func (f fixture) requireStall(reason, said string) {
	f.t.Helper()
	stall := f.decide().Stall
	require.NotNil(f.t, stall)
	require.Equal(f.t, reason, stall.Reason)
	require.Contains(f.t, stall.Message, said)
}

func actions[A Action](f fixture) []A {
	var found []A
	for _, task := range f.decide().Tasks {
		for _, action := range task.Actions {
			if wanted, ok := action.(A); ok {
				found = append(found, wanted)
			}
		}
	}
	return found
}

// notes returns the values that a decision writes under a key, by claim.
func (f fixture) notes(key string) map[string]string {
	written := map[string]string{}
	for _, note := range actions[NoteClaim](f) {
		if value, ok := note.Notes[key]; ok {
			written[note.Claim.Name] = value
		}
	}
	return written
}

// stopped returns the pods that a decision evicts or deletes.
func (f fixture) stopped() []string {
	var names []string
	for _, evict := range filter(actions[EvictPod](f), func(e EvictPod) bool { return !e.DryRun }) {
		names = append(names, "evict "+evict.Server.Name)
	}
	for _, deletion := range actions[DeletePod](f) {
		names = append(names, "delete "+deletion.Server.Name)
	}
	return names
}

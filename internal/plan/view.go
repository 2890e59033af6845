package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// view is a snapshot with the facts that most decisions need, and the decision so far.
type view struct {
	*cluster.Snapshot
	Decision
	held    cluster.Held
	evening *Evening
	// counts holds the number of servers that must run now in each group, and due those servers by role.
	counts map[cluster.GroupID]int
	due    map[cluster.Role][]cluster.Server
	// wanted and count are the tservers of all groups that the spec asks for and that must run now.
	wanted, count int
	// existing holds the servers of both roles that have a pod or a claim.
	existing []cluster.Server
	// named holds, by address, a tablet whose config names a tserver there.
	named map[string]cluster.Tablet
	// addresses holds each tserver's address by UUID.
	addresses map[string]string
}

func newView(s *cluster.Snapshot) *view {
	v := &view{Snapshot: s, evening: &Evening{}, named: map[string]cluster.Tablet{}, addresses: map[string]string{}}
	v.existing = s.Existing(cluster.Roles...)
	v.Fresh = s.Kudu.ReadAt.After(s.ActedAt) && s.Now.Sub(s.Kudu.ReadAt) < readingLifetime
	v.SettledTServers, v.EvenOutPending = int(s.Status.SettledTServers), s.Status.EvenOutPending
	for _, tserver := range s.Kudu.TServers {
		v.addresses[tserver.UUID] = tserver.Address
	}
	for _, tablet := range s.Kudu.Tablets {
		for _, member := range tablet.Members {
			v.named[v.addresses[member.UUID]] = tablet
		}
	}
	masterList := v.masterList()
	v.counts = map[cluster.GroupID]int{cluster.MasterGroup: v.masterCount(masterList)}
	for _, id := range s.Groups(cluster.TServerRole) {
		v.counts[id] = v.tserverCount(id)
		v.wanted, v.count = v.wanted+s.Wanted(id), v.count+v.counts[id]
	}
	v.due = map[cluster.Role][]cluster.Server{}
	for _, id := range s.Groups(cluster.Roles...) {
		v.due[id.Role()] = append(v.due[id.Role()], s.Servers(id, v.counts[id])...)
	}
	v.held = v.hold(masterList)
	return v
}

// led says that the reading is fresh, and comes from a leader of the recorded cluster.
func (v *view) led() bool {
	return v.Fresh && v.Kudu.ClusterID != "" && v.foreignCatalog() == nil
}

// note returns a note of the whole cluster. Claims are written in this order, so the first has the newest.
func (v *view) note(key string) string {
	for _, server := range v.existing {
		if value := server.Note(key); value != "" {
			return value
		}
	}
	return ""
}

// running returns the servers of a role that should have a pod, hibernation aside.
func (v *view) running(role cluster.Role) []cluster.Server {
	return slices.Clip(v.due[role])
}

func (v *view) everyRunning() []cluster.Server {
	return slices.Concat(v.running(cluster.MasterRole), v.running(cluster.TServerRole))
}

// departing returns the tservers that still run but are no longer wanted.
func (v *view) departing() []cluster.Server {
	return filter(v.running(cluster.TServerRole), v.departs)
}

func (v *view) departs(server cluster.Server) bool {
	return server.Role == cluster.TServerRole && server.Ordinal >= v.Wanted(server.Group)
}

// isBeyondCount says that a server should no longer have a pod.
func (v *view) isBeyondCount(server cluster.Server) bool {
	return server.Ordinal >= v.counts[server.Group]
}

// atWantedCounts says that every group of tservers runs just those that the spec asks for.
func (v *view) atWantedCounts() bool {
	return v.count == v.wanted && !slices.ContainsFunc(v.running(cluster.TServerRole), v.departs)
}

func (v *view) answers(server cluster.Server) bool {
	_, master := v.Kudu.MasterAt(server.Address)
	_, tserver := v.Kudu.TServerAt(server.Address)
	return master || tserver
}

// downFor returns how long a tserver is known to have been down.
func (v *view) downFor(server cluster.Server) time.Duration {
	if v.answers(server) {
		return 0
	}
	var down time.Duration
	if server.Pod != nil && !server.Pod.Up {
		down = v.Now.Sub(server.Pod.Since)
	} else if server.Pod != nil {
		// A node that is out of reach leaves its pods' status as it was.
		down = server.Pod.Overdue
	}
	var silences []time.Duration
	for _, tserver := range v.Kudu.TServers {
		if tserver.Address == server.Address && tserver.Registered {
			silences = append(silences, tserver.Silence)
		}
	}
	if len(silences) > 0 {
		down = max(down, slices.Min(silences))
	}
	return down
}

// nameOf returns the name of the tserver with a UUID, or else the UUID.
func (v *view) nameOf(uuid string) string {
	server, _ := cluster.First(v.running(cluster.TServerRole), func(s cluster.Server) bool { return s.Address == v.addresses[uuid] })
	return cmp.Or(server.Name, uuid)
}

func (v *view) leaderAddress() string {
	leader, _ := v.Kudu.Leader()
	return leader.Address
}

// schedule adds a task unless it is empty, and says whether it did.
func (v *view) schedule(task Task) bool {
	if len(task.Actions) > 0 {
		v.Tasks = append(v.Tasks, task)
	}
	return len(task.Actions) > 0
}

// noteClaims returns the actions that give all of a server's claims a note.
func noteClaims(server cluster.Server, key, value string) []Action {
	var actions []Action
	for _, claim := range server.Claims {
		if claim.Notes[key] != value {
			actions = append(actions, NoteClaim{claim, map[string]string{key: value}})
		}
	}
	return actions
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// toJSON is for plain structs, which always encode.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

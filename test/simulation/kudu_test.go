package simulation

import (
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const kuduPatience = 5 * time.Minute

// instance is one identity of a server. It outlasts its disks in configs and registrations.
type instance struct {
	uuid   string
	server *server
	// behind holds from a start until it has caught up.
	running, behind bool
	downSince       time.Time
	version         string
	flags           map[string]string

	// A master keeps each tserver's location until it stops.
	hasCatalog bool
	registered map[*instance]string
	// config holds the ordinals in the Raft config on its disk.
	config []int

	// masters is the number of those that a tserver reports to.
	masters                         int
	quiescing                       bool
	maintenance, personsMaintenance bool
	// fullSince is when other files filled its disk past 85%, or zero.
	fullSince time.Time
	// excusedAt is when its maintenance mode last did no harm, or could not be lifted.
	excusedAt time.Time
}

func (k *instance) onDisk() bool { return k.server.kudu == k }

// sound says that it counts towards a majority now, and is not about to stop.
func (k *instance) sound() bool { return k.running && !k.behind && !k.server.pod.Deleting }

// durable says that its data will still be there after a restart.
func (k *instance) durable() bool { return k.onDisk() && !k.server.doomed() }

// raft is a tablet or the catalog.
type raft struct {
	name    string
	factor  int
	members []*member
	leader  *instance
}

type member struct {
	*instance
	voter, leaving bool
}

func (r *raft) member(k *instance) *member {
	found, _ := cluster.First(r.members, func(m *member) bool { return m.instance == k })
	return found
}

func (r *raft) voters(matches func(*member) bool) int {
	return count(r.members, func(m *member) bool { return m.voter && matches(m) })
}

func (r *raft) size() int { return r.voters(func(*member) bool { return true }) }

func (r *raft) majority(matches func(*member) bool) bool { return r.voters(matches) > r.size()/2 }

// redundant says that it is meant to outlast the loss of a server.
func (r *raft) redundant() bool { return r.factor >= 3 || r.factor == 0 && r.size() >= 3 }

func (r *raft) remove(gone *member) {
	r.members = filter(r.members, func(m *member) bool { return m != gone })
}

func (w *world) rafts() []*raft { return append([]*raft{w.catalog}, w.tablets...) }

func (w *world) raftsOn(k *instance) []*raft {
	return filter(w.rafts(), func(r *raft) bool { return r.member(k) != nil })
}

func (w *world) instance(uuid string) *instance {
	found, _ := cluster.First(w.instances, func(k *instance) bool { return k.uuid == uuid })
	return found
}

func (w *world) stopKudu(s *server) {
	if !s.runs() {
		return
	}
	s.kudu.running, s.kudu.quiescing, s.kudu.downSince = false, false, w.now
	for _, r := range w.raftsOn(s.kudu) {
		if r.leader == s.kudu || !r.majority(func(m *member) bool { return m.running }) {
			r.leader = nil
		}
	}
}

// runKudu lets servers register, catch up, elect, copy and heal.
func (w *world) runKudu() {
	w.found()
	for _, k := range w.instances {
		if k.running && k.server.isMaster() {
			w.register(k)
		}
		if k.running && k.behind && !w.unlucky(60) {
			k.behind = false
		}
	}
	for _, r := range w.rafts() {
		w.elect(r)
		if r.leader == nil || !w.prompt() {
			continue
		}
		if copied, found := cluster.First(r.members, func(m *member) bool { return !m.voter && m.running }); found {
			copied.voter, copied.hasCatalog = true, r == w.catalog
		}
		if r != w.catalog && w.catalog.leader != nil {
			w.heal(r)
		}
	}
	w.storeMasterConfig(func(m *member) bool { return m.running && (m.instance == w.catalog.leader || w.prompt()) })
}

func (w *world) register(master *instance) {
	for _, s := range w.servers {
		if s.isMaster() || !s.runs() || master.server.ordinal >= s.kudu.masters || master.registered[s.kudu] != "" {
			continue
		}
		if location := master.server.pod.mounted.Locations[s.name]; location != "" && w.prompt() {
			master.registered[s.kudu] = location
		}
	}
}

func (w *world) elect(r *raft) {
	if r.leader != nil && !r.leader.quiescing || !r.majority(func(m *member) bool { return m.running }) || !w.prompt() {
		return
	}
	if next := pick(w, filter(r.members, func(m *member) bool { return m.voter && m.running && !m.quiescing })...); next != nil {
		r.leader = next.instance
	}
}

// failed says that the master replaces a server's replicas, which maintenance mode prevents.
func (w *world) failed(k *instance) bool {
	return !k.running && !k.maintenance && (w.now.Sub(k.downSince) > kuduPatience || k.server.runs())
}

// heal adds a replica before it evicts one, and never evicts a leader.
func (w *world) heal(r *raft) {
	unwanted := func(m *member) bool { return m.leaving || w.failed(m.instance) }
	if count(r.members, func(m *member) bool { return !unwanted(m) }) < r.factor {
		if target := pick(w, filter(w.placeable(), func(k *instance) bool { return r.member(k) == nil })...); target != nil {
			r.members = append(r.members, &member{instance: target})
		}
	}
	surplus := r.voters(func(m *member) bool { return m.running && !m.leaving }) >= r.factor
	for _, evictable := range []func(*member) bool{
		func(m *member) bool { return !m.voter && w.failed(m.instance) },
		func(m *member) bool { return surplus && (unwanted(m) || !m.running) },
		func(*member) bool {
			return surplus && !slices.ContainsFunc(r.members, unwanted) && r.size() > r.factor
		},
	} {
		if gone, found := cluster.First(r.members, func(m *member) bool { return m.instance != r.leader && evictable(m) }); found {
			r.remove(gone)
			return
		}
	}
}

// placeable returns the tservers that the leader master gives new replicas.
func (w *world) placeable() []*instance {
	leader := w.catalog.leader
	return filter(w.instances, func(k *instance) bool {
		return leader != nil && k.running && !k.maintenance && leader.registered[k] != ""
	})
}

func (w *world) createTablet(factor int) {
	targets := w.placeable()
	if len(targets) < factor {
		return
	}
	tablet := &raft{name: w.newID("tablet"), factor: factor}
	for _, i := range w.random.Perm(len(targets))[:factor] {
		tablet.members = append(tablet.members, &member{instance: targets[i], voter: true})
	}
	w.tablets = append(w.tablets, tablet)
}

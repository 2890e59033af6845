package hook

import (
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// smallTablet is the size, with the preallocated log, below which a move is mostly Raft's work and not the copy.
const smallTablet = 32 << 20

// hugeTablet is the size above which a copy may outlast the 640 MiB of log that a leader keeps for its peers.
// Only a copy's sender keeps more, and a new replica that the leader cannot catch up is thrown away.
const hugeTablet = 1 << 30

// moverTask is a hand-off, or the moves of one tablet that begin in one config change.
type moverTask struct {
	tablet string
	bytes  int64
	// leader is the tablet's leader in the reading.
	leader string
	legs   []moverLeg
	// inFlight marks moves that had begun before this run.
	inFlight bool
	// ordered says that this run has asked Kudu for the moves.
	ordered bool
	// members are the servers, sorted, that the plan expects to hold the tablet before this task.
	members []string
	// later are the tablet's tasks after this one.
	later []*moverTask
}

// moverLeg is one move or hand-off. A move in flight has no to unless it is still being copied.
type moverLeg struct {
	from, to string
	// senders may serve the copy. The schedule picks sender, and of equally busy ones the first.
	senders []string
	sender  string
}

func (t *moverTask) small() bool { return t.bytes < smallTablet }

func (t *moverTask) huge() bool { return t.bytes > hugeTablet }

func (t *moverTask) sources() (uuids []string) {
	for _, leg := range t.legs {
		uuids = append(uuids, leg.from)
	}
	return uuids
}

func (t *moverTask) targets() (uuids []string) {
	for _, leg := range t.legs {
		if leg.to != "" {
			uuids = append(uuids, leg.to)
		}
	}
	return uuids
}

// moveTasks puts the moves that the reading shows in flight ahead of the planned ones.
func moveTasks(reading cluster.Kudu, moves []placement.Move, limits cluster.MoveLimits) []*moverTask {
	zones := map[string]string{}
	for _, tserver := range reading.TServers {
		zones[tserver.UUID] = tserver.Location
	}
	var tasks []*moverTask
	// latest holds each tablet's last task so far, which has no legs if there is none.
	latest := map[string]*moverTask{}
	for _, tablet := range reading.Tablets {
		task := foundInFlight(tablet)
		if latest[tablet.ID] = task; len(task.legs) > 0 {
			tasks = append(tasks, task)
		}
	}
	for _, move := range moves {
		task := latest[move.Tablet]
		if task == nil {
			task = &moverTask{inFlight: true}
		}
		if !task.mayInclude(move, zones, limits) {
			task = &moverTask{tablet: move.Tablet, bytes: move.Bytes, leader: task.leader, members: task.membersAfter()}
			tasks, latest[move.Tablet] = append(tasks, task), task
		}
		task.legs = append(task.legs, moverLeg{from: move.From, to: move.To, senders: task.sendersFor(move, zones)})
	}
	return tasks
}

func foundInFlight(tablet cluster.Tablet) *moverTask {
	task := &moverTask{tablet: tablet.ID, bytes: tablet.Bytes, leader: tablet.Leader, inFlight: true}
	var copying []string
	for _, member := range tablet.Members {
		task.members = append(task.members, member.UUID)
		if member.Leaving {
			// Kudu does not say who sends a copy.
			task.legs = append(task.legs, moverLeg{from: member.UUID, senders: []string{tablet.Leader}})
		} else if !member.Voter {
			copying = append(copying, member.UUID)
		}
	}
	for i := range min(len(task.legs), len(copying)) {
		task.legs[i].to = copying[i]
	}
	return task
}

func (t *moverTask) membersAfter() []string {
	members := slices.DeleteFunc(slices.Concat(t.members, t.targets()), func(uuid string) bool { return slices.Contains(t.sources(), uuid) })
	slices.Sort(members)
	return slices.Compact(members)
}

// mayInclude says that a move can begin together with the task's. For each new voter Kudu evicts whichever
// leaving replica it likes, so they must share a zone, or another zone could hold a majority meanwhile.
func (t *moverTask) mayInclude(move placement.Move, zones map[string]string, limits cluster.MoveLimits) bool {
	legs := len(t.legs) + 1
	return !t.inFlight && legs <= limits.Count && int64(legs)*t.bytes <= limits.Bytes &&
		zones[move.From] == zones[t.legs[0].from] &&
		slices.Contains(t.members, move.From) && !slices.Contains(t.members, move.To)
}

// sendersFor returns the members in the target's zone, or all if it has none. The leader, which has the most
// to do, comes last. But it sends a small tablet if it can, since any other sender costs a config change,
// and a huge one, so that it keeps the log that the copy will need.
func (t *moverTask) sendersFor(move placement.Move, zones map[string]string) []string {
	senders := slices.DeleteFunc(slices.Clone(t.members), func(uuid string) bool { return zones[uuid] != zones[move.To] })
	if len(senders) == 0 {
		senders = slices.Clone(t.members)
	}
	if i := slices.Index(senders, t.leader); i >= 0 {
		if t.huge() || t.small() && t.leader != move.From {
			return []string{t.leader}
		}
		senders = append(slices.Delete(senders, i, i+1), t.leader)
	}
	// A tablet that is not in the reading still needs its turn, to be reported.
	if len(senders) == 0 {
		return []string{""}
	}
	return senders
}

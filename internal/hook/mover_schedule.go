package hook

import (
	"cmp"
	"math"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// moverLimits bound what one server sends, and apart from that what it
// receives. It may always have atLeast tasks, and up to atMost while they sum to under bytes.
type moverLimits struct {
	atLeast, atMost int
	bytes           int64
}

var (
	// A small tablet's move is mostly a wait for Raft heartbeats, so many run at
	// once. A few large ones are enough to fill a disk or a network link.
	copyLimits    = moverLimits{atLeast: 3, atMost: 64, bytes: 1 << 30}
	handoffLimits = moverLimits{atLeast: 16, atMost: 16}
)

// moverTask is one move or hand-off.
type moverTask struct {
	placement.Move
	// sender is the tablet's leader in the reading, from which Kudu copies.
	sender string
	// inFlight marks a move that had begun before this run. Its To is empty if Kudu has chosen no target yet.
	inFlight bool
	// members are the servers, sorted, that the plan expects to hold the tablet before this move.
	members []string
	// later are the tablet's tasks after this one.
	later []*moverTask
}

// moveTasks puts the moves that the reading shows in flight ahead of the planned ones.
func moveTasks(reading cluster.Kudu, moves []placement.Move) []*moverTask {
	var tasks []*moverTask
	leaders, members := map[string]string{}, map[string][]string{}
	for _, tablet := range reading.Tablets {
		leaders[tablet.ID] = tablet.Leader
		found := placement.Move{Tablet: tablet.ID, Bytes: tablet.Bytes}
		for _, member := range tablet.Members {
			if member.Leaving {
				found.From = member.UUID
				continue
			}
			members[tablet.ID] = append(members[tablet.ID], member.UUID)
			if !member.Voter {
				found.To = member.UUID
			}
		}
		if found.From != "" {
			tasks = append(tasks, &moverTask{Move: found, sender: tablet.Leader, inFlight: true})
		}
	}
	for _, move := range moves {
		before := slices.Sorted(slices.Values(members[move.Tablet]))
		tasks = append(tasks, &moverTask{Move: move, sender: leaders[move.Tablet], members: before})
		others := slices.DeleteFunc(slices.Clone(before), func(uuid string) bool { return uuid == move.From })
		members[move.Tablet] = append(others, move.To)
	}
	return tasks
}

// moverSchedule decides which task starts when. It does no I/O.
type moverSchedule struct {
	limits moverLimits
	// ready holds the next task of each idle tablet, most urgent first.
	ready              []*moverTask
	holdsSlot          map[*moverTask]bool
	sending, receiving map[string]moverLoad
	tasksLeft          int
	bytesLeft          int64
}

type moverLoad struct {
	tasks int
	bytes int64
}

func newSchedule(tasks []*moverTask, limits moverLimits) *moverSchedule {
	s := &moverSchedule{
		limits:    limits,
		holdsSlot: map[*moverTask]bool{},
		sending:   map[string]moverLoad{},
		receiving: map[string]moverLoad{},
		tasksLeft: len(tasks),
	}
	first := map[string]*moverTask{}
	for _, task := range tasks {
		s.bytesLeft += task.Bytes
		if head := first[task.Tablet]; head != nil {
			head.later = append(head.later, task)
		} else {
			first[task.Tablet] = task
			s.ready = append(s.ready, task)
		}
	}
	slices.SortStableFunc(s.ready, byUrgency)
	return s
}

// byUrgency puts first what already loads the servers, then the tablets with
// the most left to copy, which would otherwise be the tail of the run.
func byUrgency(a, b *moverTask) int {
	weight := func(task *moverTask) int64 {
		if task.inFlight {
			return math.MaxInt64
		}
		return task.Bytes * int64(1+len(task.later))
	}
	return cmp.Compare(weight(b), weight(a))
}

// admit returns the tasks that may start now, and gives each a slot.
func (s *moverSchedule) admit() []*moverTask {
	var admitted []*moverTask
	s.ready = slices.DeleteFunc(s.ready, func(task *moverTask) bool {
		if !task.inFlight && (s.full(s.sending[task.sender]) || s.full(s.receiving[task.To])) {
			return false
		}
		s.holdsSlot[task] = true
		s.charge(task, 1)
		admitted = append(admitted, task)
		return true
	})
	return admitted
}

// full leaves the next task's size out, so that small tablets cannot keep overtaking a large one.
func (s *moverSchedule) full(load moverLoad) bool {
	return load.tasks >= s.limits.atMost || load.tasks >= s.limits.atLeast && load.bytes >= s.limits.bytes
}

func (s *moverSchedule) charge(task *moverTask, sign int) {
	add := func(load moverLoad) moverLoad {
		return moverLoad{load.tasks + sign, load.bytes + int64(sign)*task.Bytes}
	}
	s.sending[task.sender] = add(s.sending[task.sender])
	s.receiving[task.To] = add(s.receiving[task.To])
}

// freeSlot lets other tablets start while this task waits for its last steps.
func (s *moverSchedule) freeSlot(task *moverTask) {
	if s.holdsSlot[task] {
		delete(s.holdsSlot, task)
		s.charge(task, -1)
	}
}

// finish readies the tablet's next task, or drops all of its tasks if this one did not succeed.
func (s *moverSchedule) finish(task *moverTask, succeeded bool) {
	s.freeSlot(task)
	gone := []*moverTask{task}
	if !succeeded {
		gone = append(gone, task.later...)
	} else if len(task.later) > 0 {
		next := task.later[0]
		next.later = task.later[1:]
		at, _ := slices.BinarySearchFunc(s.ready, next, byUrgency)
		s.ready = slices.Insert(s.ready, at, next)
	}
	for _, task := range gone {
		s.tasksLeft--
		s.bytesLeft -= task.Bytes
	}
}

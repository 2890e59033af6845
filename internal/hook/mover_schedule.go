package hook

import (
	"cmp"
	"math"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// kuduCopySlots is how many copies a tserver runs at once by default. It refuses more, and the leader then
// sends them later, whichever sender was chosen. That matters only for a tablet that is not small.
const kuduCopySlots = 10

// moverSchedule decides which task starts when, and who sends its copies. It does no I/O.
type moverSchedule struct {
	limits cluster.MoveLimits
	// ready holds the next task of each idle tablet, most urgent first.
	ready              []*moverTask
	holdsSlot          map[*moverTask]bool
	sending, receiving map[string]moverLoad
	legsLeft           int
	bytesLeft          int64
}

type moverLoad struct {
	copies int
	bytes  int64
	// paidAt is when the copies begun so far would have ended at the capped rate.
	paidAt time.Time
	// payer is the task that last moved paidAt.
	payer *moverTask
}

func newSchedule(tasks []*moverTask, limits cluster.MoveLimits) *moverSchedule {
	s := &moverSchedule{
		limits:    limits,
		holdsSlot: map[*moverTask]bool{},
		sending:   map[string]moverLoad{},
		receiving: map[string]moverLoad{},
	}
	first := map[string]*moverTask{}
	for _, task := range tasks {
		s.count(task, 1)
		if head := first[task.tablet]; head != nil {
			head.later = append(head.later, task)
		} else {
			first[task.tablet] = task
			s.ready = append(s.ready, task)
		}
	}
	slices.SortStableFunc(s.ready, byUrgency)
	return s
}

func (s *moverSchedule) count(task *moverTask, sign int) {
	s.legsLeft += sign * len(task.legs)
	s.bytesLeft += int64(sign*len(task.legs)) * task.bytes
}

// byUrgency puts first what already loads the servers, then the tablets with
// the most left to copy, which would otherwise be the tail of the run.
func byUrgency(a, b *moverTask) int {
	weight := func(task *moverTask) int64 {
		if task.inFlight {
			return math.MaxInt64
		}
		return task.bytes * int64(len(task.legs)+len(task.later))
	}
	return cmp.Compare(weight(b), weight(a))
}

// admit returns the tasks that may start now, and gives each a slot. If the
// rate cap may be holding one back, it also says when to ask again.
func (s *moverSchedule) admit(now time.Time) (admitted []*moverTask, again time.Time) {
	s.ready = slices.DeleteFunc(s.ready, func(task *moverTask) bool {
		if !s.reserve(task, now) {
			return false
		}
		s.holdsSlot[task] = true
		for _, leg := range task.legs {
			s.pace(s.sending, leg.sender, task, now)
			s.pace(s.receiving, leg.to, task, now)
		}
		admitted = append(admitted, task)
		return true
	})
	for _, loads := range []map[string]moverLoad{s.sending, s.receiving} {
		for _, load := range loads {
			if len(s.ready) > 0 && load.paidAt.After(now) && (again.IsZero() || load.paidAt.Before(again)) {
				again = load.paidAt
			}
		}
	}
	return admitted, again
}

// reserve gives each leg the least busy sender that has room, or changes nothing.
func (s *moverSchedule) reserve(task *moverTask, now time.Time) bool {
	most := s.limits.Count
	if !task.small() {
		most = min(most, kuduCopySlots)
	}
	fits := func(load moverLoad) bool {
		return task.inFlight || !load.paidAt.After(now) && load.copies < most && (load.copies == 0 || load.bytes+task.bytes <= s.limits.Bytes)
	}
	for i := range task.legs {
		leg, found := &task.legs[i], false
		if fits(s.receiving[leg.to]) {
			for _, sender := range leg.senders {
				if load := s.sending[sender]; fits(load) && (!found || load.bytes < s.sending[leg.sender].bytes) {
					leg.sender, found = sender, true
				}
			}
		}
		if !found {
			s.charge(task.legs[:i], -1, task.bytes)
			return false
		}
		s.charge(task.legs[i:i+1], 1, task.bytes)
	}
	return true
}

func (s *moverSchedule) charge(legs []moverLeg, sign int, bytes int64) {
	add := func(load moverLoad) moverLoad {
		return moverLoad{load.copies + sign, load.bytes + int64(sign)*bytes, load.paidAt, load.payer}
	}
	for _, leg := range legs {
		s.sending[leg.sender] = add(s.sending[leg.sender])
		s.receiving[leg.to] = add(s.receiving[leg.to])
	}
}

func (s *moverSchedule) pace(loads map[string]moverLoad, server string, task *moverTask, now time.Time) {
	if s.limits.BytesPerSecond == 0 {
		return
	}
	load := loads[server]
	if load.paidAt.Before(now) {
		load.paidAt = now
	}
	load.paidAt = load.paidAt.Add(time.Duration(float64(task.bytes) / float64(s.limits.BytesPerSecond) * float64(time.Second)))
	load.payer = task
	loads[server] = load
}

// refund spares others the wait for copies that never began, such as those of a dropped table.
func (s *moverSchedule) refund(task *moverTask) {
	for _, loads := range []map[string]moverLoad{s.sending, s.receiving} {
		for server, load := range loads {
			if load.payer == task {
				loads[server] = moverLoad{copies: load.copies, bytes: load.bytes}
			}
		}
	}
}

// freeSlot lets other tablets start while this task waits for its last steps.
func (s *moverSchedule) freeSlot(task *moverTask) {
	if s.holdsSlot[task] {
		delete(s.holdsSlot, task)
		s.charge(task.legs, -1, task.bytes)
	}
}

// finish readies the tablet's next task, or drops all of its tasks if this one did not succeed.
func (s *moverSchedule) finish(task *moverTask, succeeded bool) {
	s.freeSlot(task)
	s.count(task, -1)
	if !succeeded {
		if !task.inFlight && !task.ordered {
			s.refund(task)
		}
		for _, dropped := range task.later {
			s.count(dropped, -1)
		}
	} else if len(task.later) > 0 {
		next := task.later[0]
		next.later = task.later[1:]
		at, _ := slices.BinarySearchFunc(s.ready, next, byUrgency)
		s.ready = slices.Insert(s.ready, at, next)
	}
}

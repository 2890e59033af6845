package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// moverPatience is how long a tablet may wait for anything but a copy.
const moverPatience = 20 * time.Second

// handoffLimits keep the pauses in writes that hand-offs cause from all falling together.
var handoffLimits = cluster.MoveLimits{Count: 16}

// errTabletDropped ends a tablet's work without being a problem.
var errTabletDropped = errors.New("the tablet was dropped")

// MoveReplicas carries out moves, those of one tablet in the given order, and
// finishes every move that the reading shows in flight. A tablet that departs
// from the plan is left as it is and named in the error, while the others go on.
// Cancelling is safe at any point: a move in flight only adds a replica until
// the new one votes, and the next call finishes it. report is called from the
// calling goroutine.
func MoveReplicas(ctx context.Context, client *kudu.Client, reading cluster.Kudu, moves []placement.Move, limits cluster.MoveLimits, report func(cluster.MoverProgress)) error {
	m := newMover(client, reading)
	return m.run(ctx, newSchedule(moveTasks(reading, moves, limits), limits), m.move, func(tasks int, bytes int64, problem string) {
		report(cluster.MoverProgress{MovesLeft: tasks, BytesLeft: bytes, Problem: problem})
	})
}

// HandOffLeaders carries out handoffs, on the same terms as MoveReplicas.
func HandOffLeaders(ctx context.Context, client *kudu.Client, reading cluster.Kudu, handoffs []placement.Handoff, report func(cluster.MoverProgress)) error {
	var tasks []*moverTask
	for _, handoff := range handoffs {
		tasks = append(tasks, &moverTask{tablet: handoff.Tablet, leader: handoff.From, legs: []moverLeg{{from: handoff.From, to: handoff.To, senders: []string{handoff.From}}}})
	}
	m := newMover(client, reading)
	return m.run(ctx, newSchedule(tasks, handoffLimits), m.handOff, func(tasks int, _ int64, problem string) {
		report(cluster.MoverProgress{HandoffsLeft: tasks, Problem: problem})
	})
}

// mover is the state that the tasks of one run share.
type mover struct {
	client   *kudu.Client
	tablets  map[string]cluster.Tablet
	tservers map[string]cluster.TServer
	raft     *tabletPoller[kudu.Consensus]
	replicas *tabletPoller[kudu.Replica]

	mu sync.Mutex
	// leaders counts the tablets that each server leads, by UUID.
	leaders map[string]int
	// givenUp holds the servers that nothing new is started on, so that a dead
	// one costs one wait and not one per tablet.
	givenUp map[string]error
}

func newMover(client *kudu.Client, reading cluster.Kudu) *mover {
	m := &mover{
		client:   client,
		tablets:  map[string]cluster.Tablet{},
		tservers: map[string]cluster.TServer{},
		leaders:  map[string]int{},
		givenUp:  map[string]error{},
		raft:     newTabletPoller(client.Consensus),
		replicas: newTabletPoller(func(ctx context.Context, server kudu.Server, _ ...string) (map[string]kudu.Replica, error) {
			return client.Replicas(ctx, server.Address)
		}),
	}
	for _, tablet := range reading.Tablets {
		m.tablets[tablet.ID] = tablet
	}
	for _, tserver := range reading.TServers {
		m.tservers[tserver.UUID] = tserver
		m.leaders[tserver.UUID] = tserver.Leaders
		if tserver.Problem != "" {
			m.givenUp[tserver.UUID] = errors.New(tserver.Problem)
		}
	}
	return m
}

// run gives each task a goroutine as the schedule admits it, and returns once all have ended.
func (m *mover) run(ctx context.Context, schedule *moverSchedule, do func(ctx context.Context, task *moverTask, freeSlot func()) error, report func(tasks int, bytes int64, problem string)) error {
	type outcome struct {
		task *moverTask
		err  error
	}
	freed, ended := make(chan *moverTask), make(chan outcome)
	var latest error
	problem, failures, running := "", 0, 0
	report(schedule.legsLeft, schedule.bytesLeft, problem)
	for {
		var paced <-chan time.Time
		var cancelled <-chan struct{}
		if ctx.Err() == nil {
			admitted, again := schedule.admit(time.Now())
			if !again.IsZero() {
				paced, cancelled = time.After(time.Until(again)), ctx.Done()
			}
			for _, task := range admitted {
				running++
				work := func() error { return do(ctx, task, sync.OnceFunc(func() { freed <- task })) }
				go func() { ended <- outcome{task, panics.Catch(work)} }()
			}
		}
		if running == 0 && paced == nil {
			break
		}
		select {
		case <-paced:
		case <-cancelled:
		case task := <-freed:
			schedule.freeSlot(task)
		case end := <-ended:
			running--
			if ctx.Err() != nil {
				continue
			}
			schedule.finish(end.task, end.err == nil)
			if end.err != nil && !errors.Is(end.err, errTabletDropped) {
				latest = fmt.Errorf("tablet %s of table %q: %w", end.task.tablet, m.tablets[end.task.tablet].TableName, end.err)
				problem = latest.Error()
				failures++
			}
			report(schedule.legsLeft, schedule.bytesLeft, problem)
		}
	}
	if failures > 1 {
		latest = fmt.Errorf("%w (and %d more tablets)", latest, failures-1)
	}
	return cmp.Or(ctx.Err(), latest)
}

// serverTrouble is a reason to wait that lies with one server.
type serverTrouble struct {
	uuid  string
	cause error
}

func (e serverTrouble) Error() string { return fmt.Sprintf("tserver %s: %v", e.uuid, e.cause) }

// giveUp ends a wait. If a server was the reason, later tasks do not wait for it.
func (m *mover) giveUp(reason error) error {
	if trouble, ok := errors.AsType[serverTrouble](reason); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.givenUp[trouble.uuid] = trouble.cause
	}
	return fmt.Errorf("gave up waiting: %w", reason)
}

// checkServers fails if one of the servers is unknown or has been given up.
func (m *mover) checkServers(uuids ...string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, uuid := range uuids {
		if _, known := m.tservers[uuid]; !known {
			return fmt.Errorf("tserver %s is not in the reading", uuid)
		}
		if cause := m.givenUp[uuid]; cause != nil {
			return serverTrouble{uuid, cause}
		}
	}
	return nil
}

func (m *mover) server(uuid string) kudu.Server {
	return kudu.Server{UUID: uuid, Address: m.tservers[uuid].Address}
}

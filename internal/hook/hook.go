// Package hook carries out decisions: short tasks within a pass, and the replica mover beside it.
package hook

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
	"kuduoperator.io/kudu-operator/internal/plan"
)

const (
	taskTimeout = time.Minute
	firstRetry  = 500 * time.Millisecond
	lastRetry   = 30 * time.Second
)

// Writes is told of every change to Kubernetes, so that no later decision lacks it.
type Writes interface {
	Wrote(client.Object)
	Deleted(types.UID)
}

// Hook acts on one cluster. Losing it costs nothing but its back-off.
type Hook struct {
	Namespace  string
	Kubernetes client.Client
	Kudu       *kudu.Client
	Writes     Writes
	// Acted asks for a new reading, and Wake for a new pass.
	Acted, Wake func()

	mu         sync.Mutex
	actedAt    time.Time
	generation int64
	failures   map[string]failure
	run        *moverRun
}

type failure struct {
	message string
	count   int
	retryAt time.Time
}

// Describe adds to a snapshot what the hook has done and is doing.
func (h *Hook) Describe(s *cluster.Snapshot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.generation != s.Generation {
		h.generation, h.failures = s.Generation, map[string]failure{}
	}
	s.ActedAt, s.Failures = h.actedAt, map[string]string{}
	for name, failure := range h.failures {
		s.Failures[name] = failure.message
	}
	if h.run != nil {
		s.Mover = new(h.run.Mover)
	}
}

// Carry runs a decision's tasks, starts or stops the mover, and returns the events
// of what succeeded. The mover runs until life ends at the latest.
func (h *Hook) Carry(ctx, life context.Context, reading cluster.Kudu, decision plan.Decision) []plan.Event {
	h.steerMover(life, reading, decision)
	var events []plan.Event
	proposed := map[string]bool{plan.MoverTask: decision.Plan != nil}
	for _, task := range decision.Tasks {
		if proposed[task.Name] = true; h.backsOff(task.Name) {
			continue
		}
		err := h.Run(ctx, task)
		if err == nil {
			events = append(events, task.Events...)
		}
		// The object has changed, and that change starts another pass.
		if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
			h.record(ctx, task.Name, err)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for name := range h.failures {
		if decision.Fresh && !proposed[name] {
			delete(h.failures, name)
		}
	}
	return events
}

// Run runs one task now.
func (h *Hook) Run(ctx context.Context, task plan.Task) error {
	ctx, cancel := context.WithTimeout(ctx, taskTimeout)
	defer cancel()
	for _, action := range task.Actions {
		if err := panics.Catch(func() error { return h.do(ctx, action) }); err != nil {
			return err
		}
	}
	log.FromContext(ctx).V(1).Info("Finished a task", "task", task.Name, "actions", len(task.Actions))
	return nil
}

func (h *Hook) backsOff(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Now().Before(h.failures[name].retryAt)
}

func (h *Hook) record(ctx context.Context, name string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		delete(h.failures, name)
		return
	}
	log.FromContext(ctx).Info("A task failed and will be tried again", "task", name, "error", err.Error())
	count := h.failures[name].count
	delay := min(firstRetry<<min(count, 10), lastRetry)
	h.failures[name] = failure{err.Error(), count + 1, time.Now().Add(delay)}
	time.AfterFunc(delay, h.Wake)
}

// acted outdates every reading so far. A call that failed may have taken effect too.
func (h *Hook) acted() {
	h.mu.Lock()
	h.actedAt = time.Now()
	h.mu.Unlock()
	h.Acted()
}

// DeleteClaims deletes the claims that a cluster has used, for deletionPolicy Delete.
func (h *Hook) DeleteClaims(ctx context.Context, claims []cluster.Claim) error {
	for _, claim := range claims {
		object := &corev1.PersistentVolumeClaim{ObjectMeta: h.named(claim.Name)}
		if err := h.Kubernetes.Delete(ctx, object, client.Preconditions{UID: new(types.UID(claim.UID))}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

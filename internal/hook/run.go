package hook

import (
	"context"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/panics"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// moverRun is a run of the mover in its own goroutine.
type moverRun struct {
	cluster.Mover
	stop context.CancelFunc
}

// steerMover stops a run that no longer serves the decision, or starts the one that it asks for.
func (h *Hook) steerMover(life context.Context, reading cluster.Kudu, decision plan.Decision) {
	backsOff := h.backsOff(plan.MoverTask)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.run != nil && h.run.Goal != decision.Goal {
		h.run.stop()
	}
	if h.run != nil || decision.Run == nil || backsOff {
		return
	}
	ctx, stop := context.WithCancel(life)
	h.run = &moverRun{cluster.Mover{Goal: decision.Goal}, stop}
	h.run.MovesLeft, h.run.HandoffsLeft = len(decision.Run.Moves), len(decision.Run.Handoffs)
	for _, move := range decision.Run.Moves {
		if !slices.Contains(h.run.Targets, move.To) {
			h.run.Targets = append(h.run.Targets, move.To)
		}
	}
	go h.move(ctx, reading, *decision.Run)
}

func (h *Hook) move(ctx context.Context, reading cluster.Kudu, run plan.Run) {
	// Progress reaches status with the next reading, so that a thousand moves are not a thousand writes.
	report := func(progress cluster.MoverProgress) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.run.MoverProgress = progress
	}
	err := panics.Catch(func() error {
		if len(run.Handoffs) > 0 {
			return HandOffLeaders(ctx, h.Kudu, reading, run.Handoffs, report)
		}
		return MoveReplicas(ctx, h.Kudu, reading, run.Moves, run.Limits, report)
	})
	if ctx.Err() == nil {
		h.record(ctx, plan.MoverTask, err)
	}
	h.mu.Lock()
	h.run.stop()
	h.run, h.actedAt = nil, time.Now()
	h.mu.Unlock()
	h.Acted()
}

package plan

import (
	"cmp"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// operation is a runbook. Its steps are worked out afresh on every pass, so it
// carries on after a crash, and follows a spec that changes midway.
type operation struct {
	name string
	// wanted says whether it should start. Once started, it goes on until its
	// steps are done or another one is wanted.
	wanted func(*view) bool
	// refusal, if set, says why it cannot be done at all.
	refusal func(*view) *Stall
	steps   func(*view) []step
}

type step struct {
	name string
	// next returns nil once the step is done.
	next func(*view) *turn
}

// turn is what an unfinished step does or waits for on this pass.
type turn struct {
	message string
	// rule names the safety rule that blocks it.
	rule string
	task Task
	run  *Run
	// left counts the moves, hand-offs or restarts to come.
	left      int
	bytesLeft int64
	// victim names the server that it is about to stop.
	victim string
}

func always(steps ...step) func(*view) []step {
	return func(*view) []step { return steps }
}

func waiting(format string, args ...any) *turn {
	return &turn{message: fmt.Sprintf(format, args...)}
}

func blocked(rule, format string, args ...any) *turn {
	return &turn{rule: rule, message: fmt.Sprintf(format, args...)}
}

// doing returns nil if there is nothing to do.
func doing(message string, actions []Action, events ...Event) *turn {
	if len(actions) == 0 {
		return nil
	}
	return &turn{message: message, task: Task{Actions: actions, Events: events}}
}

// runOperation takes one turn of the operation that is due, and returns the server that it is about to stop.
func (v *view) runOperation() string {
	// This decision stops a mover that serves a withdrawn request. Only a reading after that shows all that it has begun.
	if v.moverIsOutdated() {
		v.Fresh = false
	}
	var due, begun, last []operation
	for i, op := range slices.Concat(changes, finishes) {
		wanted := op.wanted(v)
		if wanted && op.refusal != nil {
			if stall := op.refusal(v); stall != nil {
				v.Stall = cmp.Or(v.Stall, stall)
				continue
			}
		}
		switch {
		case wanted && i < len(changes):
			due = append(due, op)
		case v.lastOperation() == op.name && int(v.Status.Plan.TServers) == v.wanted:
			begun = append(begun, op)
		case wanted:
			last = append(last, op)
		}
	}
	for _, op := range slices.Concat(due, begun, last) {
		if victim, running := v.run(op); running {
			return victim
		}
	}
	return ""
}

// scope changes with all that a run of the mover was planned for.
func (v *view) scope() string {
	return fmt.Sprint(v.wanted, v.count, v.evensOut(), v.Generation, v.requestScope())
}

func (v *view) moverIsOutdated() bool { return v.Mover != nil && v.Mover.Goal.Scope != v.scope() }

func (v *view) lastOperation() string {
	if v.Status.Plan == nil {
		return ""
	}
	return v.Status.Plan.Operation
}

func (v *view) run(op operation) (victim string, running bool) {
	steps := op.steps(v)
	goal := cluster.Goal{Operation: op.name, Scope: v.scope()}
	current, now := v.followMover(steps, goal)
	for now == nil {
		if current++; current == len(steps) {
			return "", false
		}
		now = steps[current].next(v)
	}
	goal.Step = steps[current].name
	failure := v.Failures[goal.Step]
	if now.run != nil {
		failure = v.Failures[MoverTask]
	}
	switch {
	case v.Mover != nil && v.Mover.Goal == goal && now.run == nil && !v.moverOverfills():
		v.Goal = goal
	// A step may have judged by a reading that lacks our last change.
	case v.Fresh:
		now.task.Name = goal.Step
		v.schedule(now.task)
		if now.run != nil && v.Mover == nil {
			v.Goal, v.Run = goal, now.run
		}
	}
	if failure != "" {
		now.message += ". The last try failed: " + failure
	}
	v.Plan = v.describe(op.name, steps, current, now)
	return now.victim, true
}

// followMover returns the step that the mover is serving, or -1. While replicas
// and leaders move, readings are too often incomplete to judge earlier steps by.
func (v *view) followMover(steps []step, goal cluster.Goal) (int, *turn) {
	if v.Mover == nil || v.moverOverfills() {
		return -1, nil
	}
	goal.Step = v.Mover.Goal.Step
	current := slices.IndexFunc(steps, func(s step) bool { return s.name == goal.Step })
	if goal != v.Mover.Goal || current < 0 {
		return -1, nil
	}
	now := &turn{message: "Moving replicas", left: v.Mover.MovesLeft, bytesLeft: v.Mover.BytesLeft}
	// A step that stops servers counts those, and not their leaders.
	if v.Mover.HandoffsLeft > 0 {
		now.message = "Handing leaders off"
		if goal.Step == evenOutLeadersName {
			now.left = v.Mover.HandoffsLeft
		}
	}
	if v.Mover.Problem != "" {
		now.message += ". One did not finish: " + v.Mover.Problem
	}
	return current, now
}

func (v *view) describe(name string, steps []step, current int, now *turn) *v1alpha1.Plan {
	plan := &v1alpha1.Plan{Operation: name, TServers: int32(v.wanted)}
	for i, s := range steps {
		entry := v1alpha1.Step{Name: s.name, State: v1alpha1.StepPending, Progress: v.lastStep(name, s.name).Progress.DeepCopy()}
		// What that mover leaves undone must not count as done.
		if entry.Progress != nil && v.moverIsOutdated() && s.name == v.Mover.Goal.Step {
			entry.Progress = &v1alpha1.Progress{Done: entry.Progress.Done, Total: entry.Progress.Done}
		}
		switch {
		case i < current:
			entry.State = v1alpha1.StepDone
			if entry.Progress != nil {
				entry.Progress = &v1alpha1.Progress{Done: entry.Progress.Total, Total: entry.Progress.Total}
			}
		case i == current:
			entry.State, entry.Message, entry.Rule = v1alpha1.StepRunning, now.message, now.rule
			if now.rule != "" {
				entry.State = v1alpha1.StepBlocked
			}
			entry.Progress = advance(entry.Progress, now)
			plan.Summary = name + ": " + s.name
			if entry.Progress != nil {
				plan.Summary += fmt.Sprintf(" %d/%d", entry.Progress.Done, entry.Progress.Total)
			}
		}
		plan.Steps = append(plan.Steps, entry)
	}
	return plan
}

// lastStep returns a step as status has it for the same operation and count.
func (v *view) lastStep(operation, name string) v1alpha1.Step {
	if v.Status.Plan == nil || v.Status.Plan.Operation != operation || int(v.Status.Plan.TServers) != v.wanted {
		return v1alpha1.Step{}
	}
	found, _ := cluster.First(v.Status.Plan.Steps, func(s v1alpha1.Step) bool { return s.Name == name })
	return found
}

// advance never counts backwards: work that turns up raises the total.
func advance(last *v1alpha1.Progress, now *turn) *v1alpha1.Progress {
	if now.left == 0 {
		return last
	}
	left := int32(now.left)
	last = cmp.Or(last, &v1alpha1.Progress{})
	total := max(last.Total, last.Done+left)
	return &v1alpha1.Progress{Done: total - left, Total: total, BytesLeft: now.bytesLeft}
}

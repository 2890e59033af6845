package hook

import (
	"context"
	"fmt"
	"maps"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

const (
	copyCheckInterval = 5 * time.Second
	// copyPatience is how long a target that answers may show no progress.
	copyPatience = 2 * time.Minute
)

// copyWatch tells a slow copy from a stuck one.
type copyWatch struct {
	checkedAt, movedAt time.Time
	activity           map[string]string
	problem            error
}

// watchCopy moves the deadline on while the copy advances, and returns what to say if it stops.
func (f *moveInFlight) watchCopy(ctx context.Context, target kudu.Server) error {
	// All tasks check at the same moments, so that one call serves them.
	now := time.Now().Truncate(copyCheckInterval)
	watch := f.copies[target.UUID]
	if watch == nil {
		watch = &copyWatch{checkedAt: now, movedAt: now}
		f.copies[target.UUID] = watch
	}
	if now.After(watch.checkedAt) {
		watch.checkedAt = now
		var activity map[string]string
		if activity, watch.problem = f.copyActivity(ctx, target); watch.problem == nil {
			if !maps.Equal(activity, watch.activity) {
				watch.activity, watch.movedAt = activity, now
			}
			if now.Sub(watch.movedAt) < copyPatience {
				f.deadline = time.Now().Add(moverPatience)
			}
		}
	}
	if watch.problem != nil {
		return watch.problem
	}
	return serverTrouble{target.UUID, fmt.Errorf("a copy to it makes no progress (last state: %q)", watch.activity[f.tablet])}
}

// copyActivity returns notes, by tablet, that change for as long as the copy gets nearer to its end.
func (f *moveInFlight) copyActivity(ctx context.Context, target kudu.Server) (map[string]string, error) {
	replicas, err := f.replicas.poll(ctx, target, f.tablet)
	if err != nil {
		return nil, err
	}
	switch replica, begun := replicas[f.tablet]; {
	case replica.Running:
		position, err := f.client.LogPosition(ctx, target, f.tablet)
		return map[string]string{f.tablet: fmt.Sprintf("catching up, at log entry %d", position.Index)}, err
	case begun:
		return map[string]string{f.tablet: replica.Activity}, nil
	}
	// A server runs ten copies at a time, so this one may be queued behind the others.
	activity := map[string]string{f.tablet: "not begun"}
	for tablet, replica := range replicas {
		if !replica.Running {
			activity[tablet] = replica.Activity
		}
	}
	return activity, nil
}

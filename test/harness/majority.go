package harness

import (
	"context"
	"sync"
	"time"
)

const majorityInterval = 2 * time.Second

// WatchMajority fails the test if ksck sees a tablet with three or more voters
// lose its majority, until stop is called or the test ends. It samples, so it
// can miss a loss that is shorter than majorityInterval.
func (k *Kudu) WatchMajority() (stop func()) {
	k.t.Helper()
	watcher := &majorityWatcher{kudu: k, hadMajority: map[string]bool{}}
	watcher.withoutMajority()
	if len(watcher.hadMajority) == 0 {
		k.t.Fatal("ksck sees no replicated tablet to watch")
	}
	ctx, cancel := context.WithCancel(k.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if tablet := watcher.waitForLoss(ctx); tablet != nil {
			k.t.Errorf("tablet %s of %q lost its majority: %+v", tablet.ID, tablet.Table, tablet.Replicas)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	k.t.Cleanup(stop)
	return stop
}

type majorityWatcher struct {
	kudu *Kudu
	// A tablet that is still being created has no majority to lose.
	hadMajority map[string]bool
}

// waitForLoss returns nil if ctx ends first.
func (w *majorityWatcher) waitForLoss(ctx context.Context) *KsckTablet {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(majorityInterval):
		}
		suspects := w.withoutMajority()
		if len(suspects) == 0 {
			continue
		}
		// ksck asks the master and then each tserver, and replicas may move in between.
		for id, tablet := range w.withoutMajority() {
			if _, twice := suspects[id]; twice {
				return &tablet
			}
		}
	}
}

func (w *majorityWatcher) withoutMajority() map[string]KsckTablet {
	report, err := w.kudu.ksck("--consensus=false", "--quiescing_info=false", "--timeout_ms=10000")
	if err != nil {
		w.kudu.t.Logf("the majority watcher missed a reading: %v", err)
	}
	lost := map[string]KsckTablet{}
	for _, tablet := range report.Tablets {
		switch voters, running := tablet.votes(); {
		case voters < 3:
		case running > voters/2:
			w.hadMajority[tablet.ID] = true
		case w.hadMajority[tablet.ID]:
			lost[tablet.ID] = tablet
		}
	}
	return lost
}

func (t KsckTablet) votes() (voters, running int) {
	for _, replica := range t.Replicas {
		if replica.Voter {
			voters++
			if replica.State == "RUNNING" {
				running++
			}
		}
	}
	return voters, running
}

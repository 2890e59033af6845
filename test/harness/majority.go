package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	majorityInterval = 2 * time.Second
	// No restart of a sole master or of the API server takes this long.
	longestBlindness = 3 * time.Minute
)

// WatchMajority fails the test if a MajorityWatcher sees a loss, until stop is called or the test ends.
func (k *Kudu) WatchMajority() (stop func()) {
	k.t.Helper()
	watcher := k.NewMajorityWatcher()
	ctx, cancel := context.WithCancel(k.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := watcher.WaitForLoss(ctx); err != nil {
			k.t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	k.t.Cleanup(stop)
	return stop
}

// MajorityWatcher has ksck judge the tablets with three or more voters. It samples, so it can
// miss a loss that is shorter than majorityInterval.
type MajorityWatcher struct {
	kudu *Kudu
	// A tablet that is still being created has no majority to lose.
	hadMajority map[string]bool
	// addresses holds where each UUID was last seen.
	addresses map[string]string
}

// NewMajorityWatcher takes a first reading.
func (k *Kudu) NewMajorityWatcher() *MajorityWatcher {
	k.t.Helper()
	w := &MajorityWatcher{kudu: k, hadMajority: map[string]bool{}, addresses: map[string]string{}}
	if _, err := w.withoutMajority(); len(w.hadMajority) == 0 {
		k.t.Fatalf("ksck sees no replicated tablet to watch: %v", err)
	}
	return w
}

// WaitForLoss returns an error once a tablet has lost its majority, or ksck has long been unable to tell. It returns nil if ctx ends first.
func (w *MajorityWatcher) WaitForLoss(ctx context.Context) error {
	for sawAll := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(majorityInterval):
		}
		suspects, err := w.withoutMajority()
		if err == nil {
			sawAll = time.Now()
		} else if time.Since(sawAll) > longestBlindness {
			return fmt.Errorf("the majority watcher has been blind for %v: %w", longestBlindness, err)
		}
		if len(suspects) == 0 {
			continue
		}
		// ksck asks the master and then each tserver, and replicas may move in between.
		again, _ := w.withoutMajority()
		for id, tablet := range again {
			if _, twice := suspects[id]; twice {
				return fmt.Errorf("tablet %s of %q lost its majority: %+v", id, tablet.Table, tablet.Replicas)
			}
		}
	}
}

// withoutMajority also returns why it could not judge every tablet.
func (w *MajorityWatcher) withoutMajority() (map[string]KsckTablet, error) {
	// ksck logs in on four threads. Behind four silent servers, a sound one would time out in their queue.
	report, err := w.kudu.ksck("--consensus=false", "--quiescing_info=false", "--timeout_ms=10000", "--fetch_info_concurrency=4")
	if err == nil && len(report.Tablets) == 0 {
		err = fmt.Errorf("ksck sees no tablet: %v", report.Errors)
	}
	for _, tserver := range report.TServers {
		w.addresses[tserver.UUID] = tserver.Address
	}
	lost := map[string]KsckTablet{}
	for _, tablet := range report.Tablets {
		switch voters, running, unasked := w.votes(report, tablet); {
		case voters < 3:
		case running > voters/2:
			w.hadMajority[tablet.ID] = true
		case running+unasked > voters/2:
			err = errors.New("the master has not heard from enough tservers")
		case w.hadMajority[tablet.ID]:
			lost[tablet.ID] = tablet
		}
	}
	return lost, err
}

// votes counts as unasked a voter of which the master has no address, as just after its start, unless another server has taken its place.
func (w *MajorityWatcher) votes(report Ksck, tablet KsckTablet) (voters, running, unasked int) {
	for _, replica := range tablet.Replicas {
		if !replica.Voter {
			continue
		}
		voters++
		if replica.State == "RUNNING" {
			running++
		} else if !slices.ContainsFunc(report.TServers, func(s KsckServer) bool { return s.Address == w.addresses[replica.UUID] }) {
			unasked++
		}
	}
	return voters, running, unasked
}

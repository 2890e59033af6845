package simulation

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	histories = flag.Uint64("histories", 2000, "the number of histories")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
	breaches  = flag.Int("breaches", 5, "stop after so many histories have failed")
	longest   = flag.Int("events", 10, "the most edits, requests and faults in one history")
	trace     = flag.Bool("trace", false, "print every step; use it with -histories 1")
)

// A cluster that has not settled after this many ticks without a fault never will.
const patience = 600

func (w *world) step() {
	w.now = w.now.Add(tick)
	for _, turn := range []func(){w.runKubernetes, w.runKudu, w.runOperator} {
		turn()
		w.checkAlways()
	}
}

func (w *world) settle() {
	for ticks := 0; ; ticks++ {
		w.step()
		why := w.unsettled()
		if why == "" {
			return
		}
		w.require(ticks < patience, "BecomesReady", "%s", why)
	}
}

// live creates a cluster, fills it, disturbs it, and lets it settle.
func (w *world) live() (failure *breach) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case breach:
			failure = &cause
		default:
			failure = &breach{"NoPanic", fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	w.settle()
	for _, factor := range []int{3, 3, pick(w, 1, 3, 3)} {
		w.createTablet(factor)
	}
	w.stormy = true
	for range 2 + w.random.IntN(*longest-1) {
		w.disturb()
		for range pick(w, 0, 1, 1, 2, 3, 5, 8) {
			w.step()
		}
	}
	w.calmDown()
	w.settle()
	return nil
}

func TestRandomHistoriesKeepEveryPromise(t *testing.T) {
	// Nearly all of the time would go to collecting a heap of a few megabytes.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	var next atomic.Uint64
	var mu sync.Mutex
	var workers sync.WaitGroup
	counts := map[string]int{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n, enough := next.Add(1), false; n <= *histories && !enough; n = next.Add(1) {
				seed := *firstSeed + n - 1
				w := newWorld(seed)
				if *trace {
					w.log = func(format string, args ...any) { fmt.Printf(format+"\n", args...) }
				}
				failure := w.live()
				mu.Lock()
				for name, n := range w.counts {
					counts[name] += n
				}
				if counts["histories"]++; failure != nil {
					counts["breaches"]++
					t.Errorf("seed %d breaks %s: %s", seed, failure.promise, failure.detail)
				}
				enough = counts["breaches"] >= *breaches
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%9d %s", counts[name], name)
	}
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	for seed := range uint64(10) {
		first, second := newWorld(seed), newWorld(seed)
		require.Equal(t, first.live(), second.live())
		require.Equal(t, first.counts, second.counts)
		require.Equal(t, first.now, second.now)
	}
}

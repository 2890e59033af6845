//go:build e2e

package soak

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

var (
	seed        = flag.Uint64("seed", 1, "decides the order of the changes and of the faults")
	faultCount  = flag.Int("faults", 200, "stop after this many faults, or 0 for no limit")
	duration    = flag.Duration("duration", 0, "stop after this time, or 0 for no limit")
	onlyFaults  = flag.String("kinds", "", "the kinds of fault, separated by commas; empty means all")
	onlyChanges = flag.String("changes", "", "the kinds of change, separated by commas; empty means all")
)

const (
	// Faults can keep a change from ever ending, so they stop after this long.
	longestEpisode = time.Minute
	// One round in so many changes the spec again, in the middle of the last change.
	roundsPerInterruption = 8
)

// Only a disk of this class can fill up. With the harness's tiny requests, the soak's own tools would starve Kudu.
const soakSpec = `
master: {resources: {requests: {cpu: 200m}}}
tserver: {resources: {requests: {cpu: 200m}}, storage: {size: 256Mi, storageClassName: ` + harness.ClassSizeEnforced + `}}
`

// A stage is a share of the run with one way of running the operator.
type stage struct {
	name      string
	share     float64
	operators int
	control   []controlFault
}

type soak struct {
	*harness.Cluster
	t           *testing.T
	interrupted context.Context
	began       time.Time
	writer      *harness.Writer
	// chance draws times and victims, which follow the cluster's state and so differ between runs.
	chance  *rand.Rand
	changes *deck[change]
	lanes   []*serverLane
	want    wanted
	counts  counts
	vitals  vitals
}

func TestSoak(t *testing.T) {
	require.True(t, *faultCount > 0 || *duration > 0, "give -faults or -duration")
	requireKnown(t, "-kinds", *onlyFaults, slices.Concat(names(serverFaults), names(controlFaults)))
	requireKnown(t, "-changes", *onlyChanges, names(changes))

	s := start(t)
	defer func() { t.Logf("seed %d, %v\n%s", *seed, time.Since(s.began).Round(time.Second), s.counts.tables()) }()
	stages, total, end := chosenStages(), 0.0, 0.0
	for _, stage := range stages {
		total += stage.share
	}
	for _, stage := range stages {
		end += stage.share
		s.runStage(stage, end/total)
	}
	require.Positive(t, s.counts.faults, "no fault took effect")

	// A scan fails when its server dies under it, so only what was acknowledged is judged.
	_ = s.writer.TryStop()
	s.writer.RequireEveryAcknowledgedRow()
	s.CLI("cluster", "ksck", "--checksum_scan")
	s.vitals.requireFlat(s)
}

func chosenStages() (stages []stage) {
	if len(chosen(serverFaults, *onlyFaults)) > 0 {
		stages = append(stages, stage{"one operator process, which is watched for leaks", 4, 1, nil})
	}
	if faults := chosen([]controlFault{killMidUpgrade, killAPIServer, killOperator}, *onlyFaults); len(faults) > 0 {
		stages = append(stages, stage{"one operator, which is killed", 3, 1, faults})
	}
	if len(chosen([]controlFault{killLeader}, *onlyFaults)) > 0 {
		stages = append(stages, stage{"two operators", 3, 2, chosen([]controlFault{killLeader, killMidUpgrade, killAPIServer}, *onlyFaults)})
	}
	return stages
}

func start(t *testing.T) *soak {
	// A signal would otherwise skip the clean-up.
	interrupted, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	t.Cleanup(stop)
	// So would a closed output. But a write to a server that was just killed raises this too, so it ends nothing.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s := &soak{
		t: t, interrupted: interrupted, chance: stream("chance"), changes: newDeck("changes", chosen(changes, *onlyChanges)),
		lanes: []*serverLane{newServerLane(tserver), newServerLane(master)},
		// The writer reads the masters' addresses only once, so it begins with the longer list.
		want: wanted{masters: 5, tservers: 3, restarts: map[string]string{}},
	}
	t.Cleanup(s.restoreSandbox)
	s.Cluster = harness.NewCluster(t, harness.Masters(s.want.masters), harness.TServers(s.want.tservers), harness.Spec(soakSpec))
	t.Cleanup(s.keepEvidence)
	s.writer, s.began = s.StartWriter(), time.Now()
	return s
}

func (s *soak) runStage(stage stage, end float64) {
	s.log("stage: %s", stage.name)
	s.runOperators(stage.operators)
	control := &controlLane{faults: newDeck(stage.name, stage.control)}
	for s.progress() < end {
		s.change()
		for began := time.Now(); s.progress() < end && time.Since(began) < longestEpisode && s.underWay() != ""; {
			s.round(control)
			if stage.control == nil {
				s.vitals.sample(s)
			}
		}
		s.settle()
	}
}

// round strikes at most one tserver, one master and one part of the control plane, and then undoes what lasts.
func (s *soak) round(control *controlLane) {
	s.pause(0, time.Second)
	var lasting []*blow
	defer func() {
		for _, blow := range lasting {
			blow.undo()
		}
	}()
	report := s.readKsck()
	for _, lane := range s.lanes {
		if blow := lane.strike(s, report); blow != nil {
			lasting = append(lasting, blow)
		}
	}
	control.strike(s)
	if len(lasting) == 0 {
		return
	}
	if s.chance.IntN(roundsPerInterruption) == 0 {
		s.change()
	}
	s.pause(2*time.Second, 5*time.Second)
	for _, blow := range lasting {
		blow.judge(s)
	}
}

// progress goes from 0 to 1.
func (s *soak) progress() (done float64) {
	if *faultCount > 0 {
		done = float64(s.counts.faults) / float64(*faultCount)
	}
	if *duration > 0 {
		done = max(done, float64(time.Since(s.began))/float64(*duration))
	}
	return done
}

func (s *soak) between(least, most time.Duration) time.Duration {
	return least + time.Duration(s.chance.Int64N(int64(most-least)))
}

func (s *soak) pause(least, most time.Duration) {
	time.Sleep(s.between(least, most))
	s.stopIfOver()
}

// stopIfOver ends the run at the first broken promise, while the evidence is fresh.
func (s *soak) stopIfOver() {
	require.NoError(s.t, s.interrupted.Err(), "interrupted")
	if s.t.Failed() {
		s.t.FailNow()
	}
}

// log gives the time as the operator's and Kudu's logs do.
func (s *soak) log(format string, args ...any) {
	fmt.Fprintln(s.t.Output(), time.Now().UTC().Format("15:04:05.0"), strings.TrimSpace(fmt.Sprintf(format, args...)))
}

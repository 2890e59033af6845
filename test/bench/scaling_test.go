//go:build e2e

package bench

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"testing"
)

var everyCase = flag.Bool("every-case", false, "make every change of size with every data set, which takes twice as long")

type sizeChange struct{ from, to int }

var (
	sixToFour, fiveToFour, fourToSix = sizeChange{6, 4}, sizeChange{5, 4}, sizeChange{4, 6}
	// toolSettings are the values of --max_moves_per_server. The first is its default.
	toolSettings = []int{5, 20, 100}
)

func TestScaling(t *testing.T) {
	t.Logf("-seed %d", *mixSeed)
	var rows []row
	for _, suite := range []struct {
		data    dataSet
		changes []sizeChange
	}{
		{smallTablets(), []sizeChange{sixToFour, fiveToFour, fourToSix}},
		{largeTablets(), []sizeChange{sixToFour, fiveToFour, fourToSix}},
		{mixedTablets(), []sizeChange{fiveToFour}},
	} {
		if *everyCase {
			suite.changes = []sizeChange{sixToFour, fiveToFour, fourToSix}
		}
		t.Run(suite.data.name, func(t *testing.T) {
			stage := newScalingStage(t, suite.data, suite.changes[0].from)
			for _, change := range suite.changes {
				t.Run(fmt.Sprint(change.from, "-", change.to), func(t *testing.T) { rows = append(rows, stage.compare(t, change)...) })
			}
		})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.suite, b.suite) })
	report(t, rows...)
}

func toolName(movesPerServer int) string { return fmt.Sprintf("the tool at %d", movesPerServer) }

func (s *scalingStage) compare(t *testing.T, change sizeChange) []row {
	start := s.draw(t, change.from)
	entrant := func(name string, scale func(*testing.T) figures) contender {
		return contender{name, func(t *testing.T) figures {
			s.reset(t, start, change.from)
			copiesBefore, mebibytesBefore := s.copied(t, min(change.from, change.to))
			measured := s.underWrites(t, func() figures { return scale(t) })
			copies, mebibytes := s.copied(t, change.to)
			measured[copiesMade], measured[mebibytesMoved] = copies-copiesBefore, mebibytes-mebibytesBefore
			s.judge(t, change.to, measured)
			if name == operator {
				s.RequireRebalancerMovesNothing()
			}
			return measured
		}}
	}
	contenders := []contender{entrant(operator, func(t *testing.T) figures { return s.scaleByOperator(t, change.to) })}
	for i, setting := range toolSettings {
		// The tool moves one replica of a tablet at a time, so a limit above the number of tablets acts as the next does.
		if setting < len(s.tablets) || i == len(toolSettings)-1 {
			contenders = append(contenders, entrant(toolName(setting), func(t *testing.T) figures { return s.scaleByTool(t, change.from, change.to, setting) }))
		}
	}
	all := alternate(t, contenders...)
	tuned := slices.MinFunc(contenders[1:], func(a, b contender) int {
		return cmp.Compare(all.of(a.name, untilEven).median(), all.of(b.name, untilEven).median())
	})
	const fewest = "the fewest possible"
	all[fewest] = []figures{{copiesMade: float64(fewestMoves(s.tablets, start, change.to))}}
	all[toolDefaults], all[tuned.name+", its best"] = all[toolName(toolSettings[0])], all[tuned.name]
	return s.rows(all, change, tuned.name+", its best", fewest)
}

const toolDefaults = "the tool's defaults"

func (s *scalingStage) rows(all results, change sizeChange, tuned, fewest string) (rows []row) {
	work := fmt.Sprintf("%d to %d, %s", change.from, change.to, s.data.name)
	add := func(suite string, added ...row) {
		for _, r := range added {
			r.suite = suite
			rows = append(rows, r)
		}
	}
	overDefaults, overTuned, bytesGoal := timesLess(s.data.inFactor), timesLess(2), noWorse()
	if change.to > change.from {
		overDefaults, overTuned, bytesGoal = timesLess(4), timesLess(1.3), target{}
	}
	add("Scaling", all.versus(toolDefaults, untilEven, work, overDefaults), all.versus(tuned, untilEven, work, overTuned),
		all.alone(untilReady, work, target{}))
	add("Scaling: moves and bytes", all.versus(fewest, copiesMade, work, within(1.02)), all.versus(tuned, mebibytesMoved, work, bytesGoal))
	add("Scaling: result", all.versus(tuned, leaderSpread, work, atMost(1)), all.versus(tuned, byteSpread, work, noWorse()))
	if s.data.writtenTo != "" {
		add("Scaling: writes", all.versus(tuned, p99Write, work, noWorse()), all.versus(tuned, slowestWrite, work, noWorse()))
	}
	return rows
}

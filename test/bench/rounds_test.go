//go:build e2e

package bench

import (
	"fmt"
	"slices"
	"testing"
)

// operator is the name of our own contender.
const operator = "operator"

// figures are what one run measured, by unit, such as "seconds" or "MiB". Less is better.
type figures map[string]float64

// contender is one way to do a piece of work. Each run is a subtest, so its cleanups end before the next begins.
type contender struct {
	name string
	run  func(t *testing.T) figures
}

// results holds the runs of each contender, by name.
type results map[string][]figures

// alternate runs every contender once a round. Each round begins with another, so that none always follows the same.
func alternate(t *testing.T, contenders ...contender) results {
	t.Helper()
	all := results{}
	for round := range *rounds {
		for i := range contenders {
			c := contenders[(round+i)%len(contenders)]
			if !t.Run(fmt.Sprintf("%s round %d", c.name, round+1), func(t *testing.T) {
				measured := c.run(t)
				t.Logf("%v", measured)
				all[c.name] = append(all[c.name], measured)
			}) {
				t.FailNow()
			}
		}
	}
	return all
}

// series holds one figure from each run.
type series []float64

// of returns a contender's figures in one unit.
func (r results) of(name, unit string) series {
	var values series
	for _, run := range r[name] {
		if value, measured := run[unit]; measured {
			values = append(values, value)
		}
	}
	return values
}

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// versus compares the operator with a rival.
func (r results) versus(rival, unit, work string, goal target) row {
	return row{work: work, unit: unit, ours: r.of(operator, unit), rival: rival, theirs: r.of(rival, unit), goal: goal}
}

// alone reports a figure of the operator's that has no rival.
func (r results) alone(unit, work string, goal target) row {
	return row{work: work, unit: unit, ours: r.of(operator, unit), goal: goal}
}

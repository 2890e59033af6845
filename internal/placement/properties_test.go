package placement

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// forEachPlanner checks a property of Rebalance and of Drain on random clusters.
func forEachPlanner(t *testing.T, l limits, property func(*rapid.T, planner, []Server, []Tablet)) {
	for _, p := range planners {
		t.Run(p.name, rapid.MakeCheck(func(t *rapid.T) {
			servers, tablets := l.draw(t)
			property(t, p, servers, tablets)
		}))
	}
}

// run plans, and checks what every plan promises. It reports false for a refusal,
// which must have a cause.
func (p planner) run(t *rapid.T, servers []Server, tablets []Tablet) (moves []Move, after []Tablet, ok bool) {
	moves, err := p.plan(servers, tablets)
	if tooFew, ok := errors.AsType[*TooFewServersError](err); ok {
		require.True(t, slices.ContainsFunc(tablets, func(tablet Tablet) bool {
			return tablet.Table == tooFew.Table && len(replicaSets(servers, tablet, true)) == 0
		}), "%v", err)
		return nil, nil, false
	}
	if _, ok := errors.AsType[*NoRoomError](err); ok {
		require.True(t, slices.ContainsFunc(servers, func(s Server) bool { return s.Room < 9*int64(len(tablets)) }), "%v", err)
		return nil, nil, false
	}
	require.NoError(t, err)

	after = afterMoves(t, tablets, moves)
	for _, move := range moves {
		from := serverByID(servers, move.From)
		require.True(t, isOpen(serverByID(servers, move.To)) && !from.Fixed && (from.Draining || !p.drainOnly), "%v", move)
	}
	for _, tablet := range after {
		require.False(t, slices.ContainsFunc(tablet.Replicas, func(id string) bool { return serverByID(servers, id).Draining }), "%v", tablet)
	}
	_, fit := arrivals(servers, tablets, after)
	require.True(t, fit, "%v overfill a server", moves)
	return moves, after, true
}

func (p planner) sets(servers []Server) func(Tablet) [][]string {
	return func(tablet Tablet) [][]string { return replicaSets(servers, tablet, p.drainOnly) }
}

// planScore ranks placements by evenness, then by the moves that they need.
func planScore(servers []Server, before []Tablet) func([]Tablet) []int {
	return func(after []Tablet) []int {
		copies, _ := arrivals(servers, before, after)
		return append(unevenness(servers, after, groupings...), copies)
	}
}

func TestNoPlacementIsMoreEvenOrNeedsFewerMoves(t *testing.T) {
	forEachPlanner(t, limits{servers: 5, tablets: 5}, func(t *rapid.T, p planner, servers []Server, tablets []Tablet) {
		score := planScore(servers, tablets)
		if _, after, ok := p.run(t, servers, tablets); ok {
			require.Equal(t, leastScore(tablets, p.sets(servers), score), score(after))
		}
	})
}

func TestADrainIsRefusedOnlyIfNothingFits(t *testing.T) {
	forEachPlanner(t, limits{servers: 5, tablets: 6, zones: 3, tightRoom: true}, func(t *rapid.T, p planner, servers []Server, tablets []Tablet) {
		fitting := leastScore(tablets, planner{drainOnly: true}.sets(servers), func(after []Tablet) []int {
			if _, fit := arrivals(servers, tablets, after); fit {
				return []int{}
			}
			return nil
		})
		_, _, ok := p.run(t, servers, tablets)
		require.Equal(t, fitting != nil, ok)
	})
}

func TestNoZoneIsMoreCrowdedThanItMustBe(t *testing.T) {
	forEachPlanner(t, limits{servers: 8, tablets: 12, zones: 4}, func(t *rapid.T, p planner, servers []Server, tablets []Tablet) {
		_, after, _ := p.run(t, servers, tablets)
		for i, tablet := range after {
			for _, set := range p.sets(servers)(tablets[i]) {
				require.LessOrEqual(t, crowding(servers, tablet.Replicas), crowding(servers, set), "%v could be on %v", tablet, set)
			}
		}
	})
}

func TestZonesCostNoNeedlessMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers, tablets := limits{servers: 6, tablets: 4, zones: 3}.draw(t)
		_, planned, ok := planners[0].run(t, servers, tablets)
		if !ok {
			return
		}
		// The rivals put each tablet in the same zones as the plan does.
		zones := func(replicas []string) []string {
			var zones []string
			for _, id := range replicas {
				zones = append(zones, serverByID(servers, id).Zone)
			}
			return slices.Sorted(slices.Values(zones))
		}
		rivals := func(tablet Tablet) [][]string {
			want := zones(planned[indexByID(tablets)[tablet.ID]].Replicas)
			return slices.DeleteFunc(replicaSets(servers, tablet, false), func(set []string) bool { return !slices.Equal(zones(set), want) })
		}
		score := planScore(servers, tablets)
		require.Equal(t, leastScore(tablets, rivals, score), score(planned))
	})
}

func TestRebalanceLeavesKuduNothingToMove(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers, tablets := limits{servers: 12, tablets: 80, zones: rapid.IntRange(0, 5).Draw(t, "zones")}.draw(t)
		hidden := rapid.SampledFrom([]string{"table0", "table1", "none"}).Draw(t, "hidden")
		for i := range tablets {
			tablets[i].Hidden = tablets[i].Table == hidden
		}
		if _, after, ok := planners[0].run(t, servers, tablets); ok {
			requireEven(t, servers, after)
			requireEven(t, servers, slices.DeleteFunc(after, func(tablet Tablet) bool { return tablet.Hidden }))
		}
	})
}

func TestPlanningAgainNeedsOnlyTheRemainingMoves(t *testing.T) {
	for _, zones := range []int{0, 3} {
		forEachPlanner(t, limits{servers: 10, tablets: 40, zones: zones}, func(t *rapid.T, p planner, servers []Server, tablets []Tablet) {
			moves, after, ok := p.run(t, servers, tablets)
			if !ok {
				return
			}
			repeated, _, _ := p.run(t, servers, tablets)
			require.Equal(t, moves, repeated)
			again, _, _ := p.run(t, servers, after)
			require.Empty(t, again)

			done := rapid.Permutation(moves).Draw(t, "order")[:rapid.IntRange(0, len(moves)).Draw(t, "done")]
			rest, _, _ := p.run(t, servers, afterMoves(t, tablets, done))
			require.LessOrEqual(t, len(rest), len(moves)-len(done))
		})
	}
}

// Drains and hand-offs often cannot reach evenness. These clusters are too large
// to search, but no single further step may help.
func TestNoSingleStepImprovesALopsidedCluster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers, tablets := limits{servers: 7, tablets: 60}.draw(t)
		requireNoBetterStep := func(after []Tablet, sets func(Tablet) [][]string, groupings ...func(Tablet) string) {
			planned := unevenness(servers, after, groupings...)
			for i, tablet := range after {
				for _, after[i].Replicas = range sets(tablets[i]) {
					require.GreaterOrEqual(t, slices.Compare(unevenness(servers, after, groupings...), planned), 0, "%v", after[i])
				}
				after[i] = tablet
			}
		}
		requireNoBetterStep(leadersOnly(afterHandoffs(t, tablets, Leaders(servers, tablets))), leaderChoices(servers), byCluster, byTable)
		_, after, _ := planners[1].run(t, servers, tablets)
		requireNoBetterStep(after, planners[1].sets(servers), groupings...)
	})
}

func TestWithLittleRoomEveryPlanIsProgress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers, tablets := limits{servers: 8, tablets: 30, tightRoom: true}.draw(t)
		_, tablets, _ = planners[0].run(t, servers, tablets)
		if moves, after, _ := planners[0].run(t, servers, tablets); len(moves) > 0 {
			require.Negative(t, slices.Compare(unevenness(servers, after, groupings...), unevenness(servers, tablets, groupings...)))
		}
	})
}

func TestNoLeadersAreMoreEvenOrNeedFewerHandoffs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		servers, tablets := limits{servers: 5, tablets: 7, zones: 2}.draw(t)
		choices := leaderChoices(servers)
		score := func(led []Tablet) []int {
			handoffs := 0
			for i, tablet := range led {
				if tablet.Replicas[0] != tablets[i].Leader {
					handoffs++
				}
			}
			return append(unevenness(servers, led, byCluster, byTable), handoffs)
		}

		after := afterHandoffs(t, tablets, Leaders(servers, tablets))
		require.Empty(t, Leaders(servers, after))
		after = leadersOnly(after)
		for i := range after {
			require.Contains(t, choices(tablets[i]), after[i].Replicas)
		}
		require.Equal(t, leastScore(tablets, choices, score), score(after))
	})
}

package hook

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

var (
	oneAtATime = cluster.MoveLimits{Count: 1}
	generous   = cluster.MoveLimits{Count: 64, Bytes: 1 << 40}
)

func copyTask(tablet, sender, to string, bytes int64) *moverTask {
	return &moverTask{tablet: tablet, bytes: bytes, legs: []moverLeg{{to: to, senders: []string{sender}}}}
}

func admitted(s *moverSchedule) []*moverTask {
	tasks, _ := s.admit(time.Now())
	return tasks
}

func TestScheduleRunsEveryMoveInOrderWithinTheLimits(t *testing.T) {
	limits := cluster.MoveLimits{Count: 4, Bytes: 100}
	servers := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 2, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var tasks, running []*moverTask
		waiting := map[string][]*moverTask{}
		for range rapid.IntRange(0, 60).Draw(t, "tasks") {
			task := &moverTask{tablet: fmt.Sprint(rapid.IntRange(0, 20).Draw(t, "tablet")), bytes: rapid.Int64Range(0, 200).Draw(t, "bytes")}
			for _, to := range servers.Draw(t, "targets") {
				if len(task.legs) == 0 || 2*task.bytes <= limits.Bytes {
					task.legs = append(task.legs, moverLeg{to: to, senders: servers.Draw(t, "senders")})
				}
			}
			tasks, waiting[task.tablet] = append(tasks, task), append(waiting[task.tablet], task)
		}

		schedule := newSchedule(tasks, limits)
		for range tasks {
			running = append(running, admitted(schedule)...)
			copies, bytes := map[string]int{}, map[string]int64{}
			for _, task := range running {
				require.Same(t, waiting[task.tablet][0], task)
				for _, leg := range task.legs {
					require.Contains(t, leg.senders, leg.sender)
					for _, end := range []string{"from " + leg.sender, "to " + leg.to} {
						copies[end], bytes[end] = copies[end]+1, bytes[end]+task.bytes
						require.LessOrEqual(t, copies[end], limits.Count)
						require.True(t, copies[end] == 1 || bytes[end] <= limits.Bytes)
					}
				}
			}
			require.NotEmpty(t, running)
			i := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			schedule.finish(running[i], true)
			waiting[running[i].tablet] = waiting[running[i].tablet][1:]
			running = slices.Delete(running, i, i+1)
		}
		assert.Empty(t, admitted(schedule))
		assert.Zero(t, schedule.legsLeft)
		assert.Zero(t, schedule.bytesLeft)
	})
}

func TestScheduleStartsTheLargestFirstAndReusesAFreedSlot(t *testing.T) {
	small, large, again := copyTask("small", "a", "b", 1), copyTask("large", "a", "b", 9), copyTask("large", "a", "c", 9)
	schedule := newSchedule([]*moverTask{small, large, again}, oneAtATime)
	require.Equal(t, []*moverTask{large}, admitted(schedule))
	require.Empty(t, admitted(schedule))
	schedule.freeSlot(large)
	assert.Equal(t, []*moverTask{small}, admitted(schedule))
}

func TestRateCapSpacesOutTheCopiesOfEachServer(t *testing.T) {
	first, sameTarget, sameSender := copyTask("1", "a", "b", 300), copyTask("2", "c", "b", 200), copyTask("3", "a", "d", 200)
	elsewhere := copyTask("4", "e", "f", 100)
	limits, start := generous, time.Now()
	limits.BytesPerSecond = 10
	schedule := newSchedule([]*moverTask{first, sameTarget, sameSender, elsewhere}, limits)
	tasks, again := schedule.admit(start)
	require.Equal(t, []*moverTask{first, elsewhere}, tasks)
	schedule.finish(first, true)

	tasks, again = schedule.admit(again)
	require.Empty(t, tasks)
	require.Equal(t, 30*time.Second, again.Sub(start))
	tasks, again = schedule.admit(again)
	assert.Equal(t, []*moverTask{sameTarget, sameSender}, tasks)
	assert.Zero(t, again)
}

func TestRateCapChargesOnlyForCopiesThatWereOrdered(t *testing.T) {
	limits := generous
	limits.BytesPerSecond = 1
	for ordered, waits := range map[bool]bool{false: false, true: true} {
		failing := copyTask("1", "a", "b", 1<<30)
		schedule := newSchedule([]*moverTask{failing, copyTask("2", "a", "b", 1)}, limits)
		require.Equal(t, []*moverTask{failing}, admitted(schedule))
		failing.ordered = ordered
		schedule.finish(failing, false)
		assert.Equal(t, waits, len(admitted(schedule)) == 0)
	}
}

func TestFailedMoveDropsTheTabletsLaterMoves(t *testing.T) {
	first, other := copyTask("t", "a", "b", 5), copyTask("other", "a", "b", 1)
	schedule := newSchedule([]*moverTask{first, copyTask("t", "a", "c", 5), other}, generous)
	require.Equal(t, []*moverTask{first, other}, admitted(schedule))
	schedule.finish(first, false)
	assert.Empty(t, admitted(schedule))
	assert.Equal(t, 1, schedule.legsLeft)
	assert.Equal(t, int64(1), schedule.bytesLeft)
}

func TestMovesInFlightComeFirstWhateverTheLimits(t *testing.T) {
	members := []cluster.Member{{UUID: "a", Voter: true, Leaving: true}, {UUID: "b"}}
	reading := cluster.Kudu{Tablets: []cluster.Tablet{{ID: "t", Leader: "a", Members: members}, {ID: "u", Leader: "a", Members: members}}}
	schedule := newSchedule(moveTasks(reading, []placement.Move{{Tablet: "t", From: "b", To: "c"}}, generous), oneAtATime)

	found := admitted(schedule)
	require.Len(t, found, 2)
	assert.Equal(t, moverLeg{from: "a", to: "b", senders: []string{"a"}, sender: "a"}, found[0].legs[0])
	schedule.finish(found[0], true)
	schedule.finish(found[1], true)
	planned := admitted(schedule)
	require.Len(t, planned, 1)
	assert.Equal(t, []string{"b"}, planned[0].members)
}

func TestTwoMovesBeginTogetherOnlyFromOneZoneAndWithinTheLimits(t *testing.T) {
	reading := cluster.Kudu{Tablets: []cluster.Tablet{{ID: "t", Leader: "b1"}}}
	for _, uuid := range []string{"a1", "a2", "b1"} {
		reading.Tablets[0].Members = append(reading.Tablets[0].Members, cluster.Member{UUID: uuid, Voter: true})
	}
	for _, uuid := range []string{"a1", "a2", "a3", "b1", "c1"} {
		reading.TServers = append(reading.TServers, cluster.TServer{UUID: uuid, Location: uuid[:1]})
	}
	tasks := func(second string, limits cluster.MoveLimits) []*moverTask {
		return moveTasks(reading, []placement.Move{{Tablet: "t", From: "a1", To: "a3", Bytes: 1 << 30}, {Tablet: "t", From: second, To: "c1", Bytes: 1 << 30}}, limits)
	}
	together := tasks("a2", generous)
	require.Len(t, together, 1)
	assert.Equal(t, []moverLeg{
		{from: "a1", to: "a3", senders: []string{"a1", "a2"}},
		{from: "a2", to: "c1", senders: []string{"a1", "a2", "b1"}},
	}, together[0].legs)
	assert.Len(t, tasks("b1", generous), 2)
	assert.Len(t, tasks("a2", cluster.MoveLimits{Count: 1, Bytes: 1 << 40}), 2)
	assert.Len(t, tasks("a2", cluster.MoveLimits{Count: 64, Bytes: 1 << 30}), 2)
}

package hook

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

func copyTask(tablet, sender, to string, bytes int64) *moverTask {
	return &moverTask{Move: placement.Move{Tablet: tablet, To: to, Bytes: bytes}, sender: sender}
}

func TestScheduleRunsEveryMoveInOrderWithinTheLimits(t *testing.T) {
	limits := moverLimits{atLeast: 2, atMost: 4, bytes: 100}
	server := rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		var tasks, running []*moverTask
		waiting := map[string][]*moverTask{}
		for range rapid.IntRange(0, 60).Draw(t, "moves") {
			tablet := fmt.Sprint(rapid.IntRange(0, 20).Draw(t, "tablet"))
			task := copyTask(tablet, server.Draw(t, "sender"), server.Draw(t, "to"), rapid.Int64Range(0, 200).Draw(t, "bytes"))
			tasks, waiting[tablet] = append(tasks, task), append(waiting[tablet], task)
		}
		requireRoom := func(shares func(*moverTask) bool) {
			count, bytes := 0, int64(0)
			for _, other := range running {
				if shares(other) {
					count, bytes = count+1, bytes+other.Bytes
				}
			}
			require.Less(t, count, limits.atMost)
			require.True(t, count < limits.atLeast || bytes < limits.bytes)
		}

		schedule := newSchedule(tasks, limits)
		for range tasks {
			for _, task := range schedule.admit() {
				require.Same(t, waiting[task.Tablet][0], task)
				requireRoom(func(other *moverTask) bool { return other.sender == task.sender })
				requireRoom(func(other *moverTask) bool { return other.To == task.To })
				running = append(running, task)
			}
			require.NotEmpty(t, running)
			i := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			schedule.finish(running[i], true)
			waiting[running[i].Tablet] = waiting[running[i].Tablet][1:]
			running = slices.Delete(running, i, i+1)
		}
		assert.Empty(t, schedule.admit())
		assert.Zero(t, schedule.tasksLeft)
		assert.Zero(t, schedule.bytesLeft)
	})
}

func TestScheduleStartsTheLargestFirstAndReusesAFreedSlot(t *testing.T) {
	small, large, again := copyTask("small", "a", "b", 1), copyTask("large", "a", "b", 9), copyTask("large", "a", "c", 9)
	schedule := newSchedule([]*moverTask{small, large, again}, moverLimits{atLeast: 1, atMost: 1})
	require.Equal(t, []*moverTask{large}, schedule.admit())
	require.Empty(t, schedule.admit())
	schedule.freeSlot(large)
	assert.Equal(t, []*moverTask{small}, schedule.admit())
}

func TestFailedMoveDropsTheTabletsLaterMoves(t *testing.T) {
	first, other := copyTask("t", "a", "b", 5), copyTask("other", "a", "b", 1)
	schedule := newSchedule([]*moverTask{first, copyTask("t", "a", "c", 5), other}, copyLimits)
	require.Equal(t, []*moverTask{first, other}, schedule.admit())
	schedule.finish(first, false)
	assert.Empty(t, schedule.admit())
	assert.Equal(t, 1, schedule.tasksLeft)
	assert.Equal(t, int64(1), schedule.bytesLeft)
}

func TestMovesInFlightComeFirstWhateverTheLimits(t *testing.T) {
	members := []cluster.Member{{UUID: "a", Voter: true, Leaving: true}, {UUID: "b"}}
	reading := cluster.Kudu{Tablets: []cluster.Tablet{{ID: "t", Leader: "a", Members: members}, {ID: "u", Leader: "a", Members: members}}}
	schedule := newSchedule(moveTasks(reading, []placement.Move{{Tablet: "t", From: "b", To: "c"}}), moverLimits{atLeast: 1, atMost: 1})

	found := schedule.admit()
	require.Len(t, found, 2)
	assert.Equal(t, placement.Move{Tablet: "t", From: "a", To: "b"}, found[0].Move)
	schedule.finish(found[0], true)
	schedule.finish(found[1], true)
	planned := schedule.admit()
	require.Len(t, planned, 1)
	assert.Equal(t, []string{"b"}, planned[0].members)
}

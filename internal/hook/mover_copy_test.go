package hook

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// followCopies follows moves whose copies take a simulated hour, and show a new block at the given interval.
func followCopies(t *testing.T, tablets int, blockInterval time.Duration) (calls int64, err error) {
	synctest.Test(t, func(t *testing.T) {
		reading := cluster.Kudu{}
		members := []cluster.Member{{UUID: "leader", Voter: true}, {UUID: "old", Voter: true, Leaving: true}, {UUID: "new"}}
		for i := range tablets {
			reading.Tablets = append(reading.Tablets, cluster.Tablet{ID: fmt.Sprint(i), Leader: "leader", Members: members})
		}
		peer := func(uuid string, voter, leaving bool) kudu.Peer {
			return kudu.Peer{Server: kudu.Server{UUID: uuid}, Voter: voter, Leaving: leaving}
		}
		m, start := newMover(nil, reading), time.Now()
		var count atomic.Int64
		m.raft = newTabletPoller(answerAll(&count, func() kudu.Consensus {
			if time.Since(start) < time.Hour {
				return kudu.Consensus{Leader: "leader", Index: 1, Peers: []kudu.Peer{peer("leader", true, false), peer("old", true, true), peer("new", false, false)}}
			}
			return kudu.Consensus{Leader: "leader", Index: 3, Peers: []kudu.Peer{peer("leader", true, false), peer("new", true, false)}}
		}))
		m.replicas = newTabletPoller(answerAll(&count, func() kudu.Replica {
			return kudu.Replica{Activity: fmt.Sprintf("block %d", time.Since(start)/blockInterval)}
		}))
		err = m.run(t.Context(), newSchedule(moveTasks(reading, nil, generous), generous), m.move, func(int, int64, string) {})
		calls = count.Load()
	})
	return calls, err
}

func answerAll[T any](calls *atomic.Int64, answer func() T) func(context.Context, kudu.Server, ...string) (map[string]T, error) {
	return func(_ context.Context, _ kudu.Server, tablets ...string) (map[string]T, error) {
		calls.Add(1)
		answers := map[string]T{}
		for _, tablet := range tablets {
			answers[tablet] = answer()
		}
		return answers, nil
	}
}

func TestSlowCopiesAreFollowedToTheEndWithNoMoreCallsThanOne(t *testing.T) {
	one, err := followCopies(t, 1, time.Minute)
	require.NoError(t, err)
	many, err := followCopies(t, 20, time.Minute)
	require.NoError(t, err)
	assert.InEpsilon(t, one, many, 0.1)
}

func TestStuckCopyIsReported(t *testing.T) {
	_, err := followCopies(t, 1, 2*time.Hour)
	require.ErrorContains(t, err, `a copy to it makes no progress (last state: "block 0")`)
}

func TestTheLeaderSendsAHugeTabletWithinItsZone(t *testing.T) {
	task := &moverTask{bytes: 20 << 30, leader: "a1", members: []string{"a1", "a2", "b1"}}
	zones := map[string]string{"a1": "a", "a2": "a", "a3": "a", "b1": "b", "b2": "b", "c1": "c"}
	for to, senders := range map[string][]string{"a3": {"a1"}, "c1": {"a1"}, "b2": {"b1"}} {
		assert.Equal(t, senders, task.sendersFor(placement.Move{From: "a1", To: to}, zones), to)
	}
}

func TestALeavingLeaderStaysUntilAHugeCopyEnds(t *testing.T) {
	client := kudu.NewClient(func(context.Context, string) (net.Conn, error) { return nil, errors.New("unreachable") })
	defer client.Close()
	handsOff := func(bytes int64, copied bool) bool {
		task := &moverTask{tablet: "t", bytes: bytes, legs: []moverLeg{{from: "old", to: "new"}}}
		flight := &moveInFlight{raftGroup: newMover(client, cluster.Kudu{}).follow(task), task: task, freeSlot: func() {}, copies: map[string]*copyWatch{}}
		require.Error(t, flight.advance(t.Context(), kudu.Consensus{Leader: "old", Peers: []kudu.Peer{
			{Server: kudu.Server{UUID: "old"}, Voter: true, Leaving: true},
			{Server: kudu.Server{UUID: "other"}, Voter: true},
			{Server: kudu.Server{UUID: "new"}, Voter: copied},
		}}))
		return len(flight.transfers) > 0
	}
	assert.True(t, handsOff(100<<20, false))
	assert.False(t, handsOff(20<<30, false))
	assert.True(t, handsOff(20<<30, true))
}

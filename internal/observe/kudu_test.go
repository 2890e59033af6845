package observe

import (
	"context"
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
)

func TestSilentMastersAreAProblemNotAnEmptyCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := kudu.NewClient(func(ctx context.Context, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
		defer client.Close()
		reading := ReadKudu(t.Context(), client, []string{"a:1", "b:1"}, nil, Detail{Lag: true})
		require.Len(t, reading.Masters, 2)
		assert.Equal(t, "b:1 gave no answer within 2.5s", reading.Masters[1].Problem)
		assert.Equal(t, "no leader master answered", reading.Problem)
		assert.False(t, reading.LagKnown)
	})
}

func TestTabletIsJudgedByItsNewestTerm(t *testing.T) {
	voters := func(uuids ...string) (peers []kudu.Peer) {
		for _, uuid := range uuids {
			peers = append(peers, kudu.Peer{Server: kudu.Server{UUID: uuid}, Voter: true})
		}
		return peers
	}
	view := func(server string, term int64, leader string, pending ...string) replicaView {
		return replicaView{kudu.Replica{Running: true}, server, kudu.Consensus{Term: term, Leader: leader, Peers: voters("a", "b", "c"), Pending: voters(pending...)}}
	}
	for name, c := range map[string]struct {
		views   []replicaView
		leader  string
		health  cluster.TabletHealth
		members int
	}{
		"deposed leader":    {[]replicaView{view("a", 1, "a"), view("b", 2, "c"), view("c", 2, "c")}, "c", cluster.Healthy, 3},
		"election":          {[]replicaView{view("a", 1, "a"), view("b", 2, ""), view("c", 1, "a")}, "", cluster.Unavailable, 3},
		"one voter silent":  {[]replicaView{view("a", 1, "a"), view("b", 1, "a")}, "a", cluster.UnderReplicated, 3},
		"leader left alone": {[]replicaView{view("a", 1, "a")}, "a", cluster.Unavailable, 3},
		"pending member":    {[]replicaView{view("a", 1, "a", "a", "b", "c", "d"), view("b", 1, "a"), view("c", 1, "a")}, "a", cluster.Healthy, 4},
	} {
		t.Run(name, func(t *testing.T) {
			tablet := judgeTablet(catalogEntry{table: kudu.Table{ReplicationFactor: 3}}, c.views)
			assert.Equal(t, c.leader, tablet.Leader)
			assert.Equal(t, c.health, tablet.Health)
			assert.Len(t, tablet.Members, c.members)
		})
	}
}

//go:build e2e

package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/placement"
	"kuduoperator.io/kudu-operator/test/harness"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

// scalingSpec has rows flushed soon and then left alone, so that every run copies the same files, as most
// of a real table is. Kudu's generated text would compress to nothing in the log.
const scalingSpec = `
rebalance: {enabled: false}
tserver:
  storage: {size: 20Gi}
  resources: {limits: {memory: 2Gi}}
  flags: {flush_threshold_mb: 2, flush_threshold_secs: 86400, enable_rowset_compaction: false, log_compression_codec: no_compression}
`

// scalingStage is the cluster on which every contender scales one data set.
type scalingStage struct {
	*harness.Cluster
	data    dataSet
	client  *kudu.Client
	masters string
	// tablets are as they were after loading.
	tablets []cluster.Tablet
}

// arrangement has the ordinals of each tablet's servers, the leader's first.
type arrangement map[string][]int

func newScalingStage(t *testing.T, data dataSet, tservers int) *scalingStage {
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(tservers), harness.Spec(scalingSpec))
	s := &scalingStage{Cluster: c, data: data, client: kudu.NewClient(local.Dial), masters: c.MasterAddresses()}
	t.Cleanup(s.client.Close)
	data.load(t, c.Kudu)
	return s
}

func (s *scalingStage) host(ordinal int) string {
	return s.Host(fmt.Sprint(s.Name, "-tserver-", ordinal))
}

func (s *scalingStage) address(ordinal int) string { return net.JoinHostPort(s.host(ordinal), "7050") }

// read returns a complete reading with no move in flight, and the tservers' UUIDs by ordinal.
func (s *scalingStage) read(t *testing.T) (reading cluster.Kudu, uuids []string) {
	harness.Eventually(t, "a quiet cluster", func() error {
		// Free space is of no interest, so there is no web address.
		reading = observe.ReadKudu(t.Context(), s.client, []string{s.masters}, func(string) string { return "" }, observe.Detail{})
		if tablet, busy := cluster.First(reading.Tablets, func(t cluster.Tablet) bool { return len(t.Members) != t.ReplicationFactor }); busy {
			return fmt.Errorf("tablet %s has the members %v", tablet.ID, tablet.Members)
		}
		if reading.Problem != "" {
			return errors.New(reading.Problem)
		}
		return nil
	})
	for tserver, found := reading.TServerAt(s.address(0)); found; tserver, found = reading.TServerAt(s.address(len(uuids))) {
		uuids = append(uuids, tserver.UUID)
	}
	return reading, uuids
}

// draw deals replicas and leaders out evenly, and otherwise at random. Neither contender has a say in it.
func (s *scalingStage) draw(t *testing.T, servers int) arrangement {
	reading, _ := s.read(t)
	s.tablets = reading.Tablets
	slices.SortStableFunc(s.tablets, func(a, b cluster.Tablet) int {
		return cmp.Or(cmp.Compare(a.TableName, b.TableName), cmp.Compare(a.Range, b.Range))
	})
	random := rand.New(rand.NewPCG(s.data.seed, uint64(servers)))
	type holding struct {
		group  string
		server int
	}
	held, led, drawn := map[holding]int{}, make([]int, servers), arrangement{}
	for _, tablet := range s.tablets {
		chosen := random.Perm(servers)
		// The last sort counts most.
		groups := []string{"", tablet.TableID, tablet.TableID + " " + tablet.Range}
		for _, group := range groups {
			slices.SortStableFunc(chosen, func(a, b int) int { return held[holding{group, a}] - held[holding{group, b}] })
		}
		chosen = chosen[:tablet.ReplicationFactor]
		slices.SortStableFunc(chosen, func(a, b int) int { return led[a] - led[b] })
		for _, server := range chosen {
			for _, group := range groups {
				held[holding{group, server}]++
			}
		}
		led[chosen[0]]++
		drawn[tablet.ID] = chosen
	}
	return drawn
}

// reset puts every replica and leader back, and leaves the operator idle with that many tservers.
func (s *scalingStage) reset(t *testing.T, start arrangement, servers int) {
	resize := func() {
		s.Patch(fmt.Sprintf("{paused: false, rebalance: {enabled: false}, tserver: {replicas: %d}}", servers))
		s.WaitReady()
	}
	reading, uuids := s.read(t)
	for _, tserver := range reading.TServers {
		if tserver.Maintenance {
			require.NoError(t, s.client.SetMaintenance(t.Context(), s.masters, tserver.UUID, false))
		}
	}
	if len(uuids) < servers {
		resize()
	}
	s.pause()
	harness.Eventually(t, "the first arrangement", func() error { return s.arrange(t, start) })
	resize()
	// Otherwise the contender would wait for these writes.
	syscall.Sync()
}

// pause keeps the operator from finishing moves that are not its own.
func (s *scalingStage) pause() {
	s.Patch("paused: true")
	s.WaitForStatus("the pause", func(v1alpha1.KuduClusterStatus) bool { return true })
}

// arrange works towards an arrangement, and returns nil once there was nothing to do.
func (s *scalingStage) arrange(t *testing.T, wanted arrangement) error {
	reading, uuids := s.read(t)
	var moves []placement.Move
	var handoffs []placement.Handoff
	undeleted := 0
	for _, tablet := range reading.Tablets {
		var missing []string
		for _, ordinal := range wanted[tablet.ID] {
			if !slices.ContainsFunc(tablet.Members, func(m cluster.Member) bool { return m.UUID == uuids[ordinal] }) {
				missing = append(missing, uuids[ordinal])
			}
		}
		for _, member := range tablet.Members {
			if !slices.Contains(wanted[tablet.ID], slices.Index(uuids, member.UUID)) {
				moves, missing = append(moves, placement.Move{Tablet: tablet.ID, From: member.UUID, To: missing[0], Bytes: tablet.Bytes}), missing[1:]
			}
		}
		if leader := uuids[wanted[tablet.ID][0]]; leader != tablet.Leader {
			handoffs = append(handoffs, placement.Handoff{Tablet: tablet.ID, From: tablet.Leader, To: leader})
		}
		undeleted -= len(tablet.Members)
	}
	for _, tserver := range reading.TServers {
		undeleted += tserver.Replicas
	}
	quiet := func(cluster.MoverProgress) {}
	switch {
	case len(moves) > 0:
		return errors.Join(errors.New("replicas were elsewhere"), hook.MoveReplicas(t.Context(), s.client, reading, moves, cluster.LimitsOf(v1alpha1.Rebalance{}), quiet))
	case len(handoffs) > 0:
		return errors.Join(errors.New("leaders were elsewhere"), hook.HandOffLeaders(t.Context(), s.client, reading, handoffs, quiet))
	case undeleted > 0:
		return fmt.Errorf("%d old replicas are not deleted", undeleted)
	}
	return nil
}

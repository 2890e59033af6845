package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
)

// secondLookDelay is long enough for a leader hand-off or a table drop to end.
const secondLookDelay = 250 * time.Millisecond

// ReadKudu reads the cluster whose masters are at the given addresses.
// webAddress maps a tserver's RPC address to that of its web server.
// Masters keep the given order, tservers and members are sorted by UUID, and tablets by ID.
func ReadKudu(ctx context.Context, client *kudu.Client, masters []string, webAddress func(rpcAddress string) string) cluster.Kudu {
	reading := cluster.Kudu{ReadAt: time.Now()}
	survey := &kuduSurvey{client: client, webAddress: webAddress, tservers: map[string]*tserverReport{}}

	reports := readMasters(ctx, client, masters)
	for _, report := range reports {
		reading.Masters = append(reading.Masters, report.Master)
	}
	leader, problem := leadingMaster(reports)
	survey.addRegistrations(reports, leader)
	if leader == nil {
		survey.readTServers(ctx)
	} else {
		reading.ClusterID = leader.ClusterID
		reading.Tablets, problem = survey.readTablets(ctx, leader.Address)
	}
	reading.TServers = survey.listTServers()
	if problem != nil {
		reading.Problem = problem.Error()
	}
	return reading
}

// kuduSurvey gathers one reading.
type kuduSurvey struct {
	client     *kudu.Client
	webAddress func(rpcAddress string) string
	tservers   map[string]*tserverReport
}

// readTablets returns the tablets, and why they may be incomplete.
func (s *kuduSurvey) readTablets(ctx context.Context, leaderMaster string) ([]cluster.Tablet, error) {
	first, catalogErr := s.lookAtTablets(ctx, leaderMaster)
	if catalogErr != nil || !slices.ContainsFunc(first, func(t cluster.Tablet) bool { return t.Health != cluster.Healthy }) {
		return first, cmp.Or(catalogErr, missingLeader(first))
	}
	// Servers are not read at one instant, so a hand-off, a move or a drop in
	// between looks like a fault. Only a real one shows twice.
	time.Sleep(secondLookDelay)
	second, catalogErr := s.lookAtTablets(ctx, leaderMaster)
	for i, tablet := range second {
		j, found := slices.BinarySearchFunc(first, tablet, byTabletID)
		if found && tablet.Health != cluster.Healthy && first[j].Health == cluster.Healthy {
			second[i] = first[j]
		}
	}
	return second, cmp.Or(catalogErr, missingLeader(second))
}

func (s *kuduSurvey) lookAtTablets(ctx context.Context, leaderMaster string) ([]cluster.Tablet, error) {
	catalog, err := readCatalog(ctx, s.client, leaderMaster)
	for _, entry := range catalog {
		s.addPeers(entry.Peers)
	}
	s.readTServers(ctx)
	views := s.replicaViews()
	var tablets []cluster.Tablet
	for _, entry := range catalog {
		tablets = append(tablets, judgeTablet(entry, views[entry.ID]))
	}
	slices.SortFunc(tablets, byTabletID)
	return tablets, err
}

func byTabletID(a, b cluster.Tablet) int { return cmp.Compare(a.ID, b.ID) }

func missingLeader(tablets []cluster.Tablet) error {
	for _, tablet := range tablets {
		if tablet.Leader == "" {
			return fmt.Errorf("no leader answered for tablet %s of table %q", tablet.ID, tablet.TableName)
		}
	}
	return nil
}

package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

const (
	// secondLookDelay is long enough for a leader hand-off or a table drop to end.
	secondLookDelay = 250 * time.Millisecond
	// firstAnswerLimit is all that silent servers cost a reading, since they are waited for together.
	firstAnswerLimit = 2500 * time.Millisecond
)

// Detail selects the parts of a reading that cost extra calls.
type Detail struct {
	// Lag fills each tablet's Lagging and ByLog, at one call for each replica.
	Lag bool
	// Flags names the flags to read from every server.
	Flags []string
}

// ReadKudu reads the cluster whose masters are among those at the given addresses.
// webAddress maps a tserver's RPC address to that of its web server.
// Masters keep the given order, tservers and members are sorted by UUID, and tablets by ID.
func ReadKudu(ctx context.Context, client *kudu.Client, masters []string, webAddress func(rpcAddress string) string, detail Detail) cluster.Kudu {
	reading := cluster.Kudu{ReadAt: time.Now()}
	survey := &kuduSurvey{client: client, webAddress: webAddress, flags: detail.Flags, tservers: map[string]*tserverReport{}}

	reports := survey.readMasters(ctx, masters)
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
		if detail.Lag {
			survey.markLagging(ctx, reading.Tablets)
			survey.rankLogs(ctx, reading.Tablets)
			reading.LagKnown = true
		}
		// Read last, it also shows that the catalog came from a master that still leads.
		var configErr error
		reading.MasterConfig, configErr = survey.readMasterConfig(ctx, leader, reports)
		problem = cmp.Or(problem, configErr)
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
	flags      []string
	tservers   map[string]*tserverReport
	// greetings holds a func() error for each kudu.Server that greet was called with.
	greetings sync.Map
}

// greet checks a tserver's identity, once in a reading.
func (s *kuduSurvey) greet(ctx context.Context, server kudu.Server) error {
	greeting, _ := s.greetings.LoadOrStore(server, sync.OnceValue(func() error {
		return promptly(ctx, server.Address, func(ctx context.Context) error { return s.client.CheckIdentity(ctx, server) })
	}))
	return greeting.(func() error)()
}

// promptly bounds the first call to a server, which costs a live one next to nothing.
func promptly(ctx context.Context, address string, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, firstAnswerLimit, fmt.Errorf("%s gave no answer within %v", address, firstAnswerLimit))
	defer cancel()
	if err := panics.Catch(func() error { return call(ctx) }); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (s *kuduSurvey) readFlags(ctx context.Context, address string) (flags map[string]cluster.Flag, mark string, err error) {
	found, err := s.client.Flags(ctx, address, append([]string{cluster.FlagsMarkFlag}, s.flags...))
	flags = map[string]cluster.Flag{}
	for _, name := range s.flags {
		if flag, has := found[name]; has {
			flags[name] = cluster.Flag(flag)
		}
	}
	return flags, found[cluster.FlagsMarkFlag].Value, err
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

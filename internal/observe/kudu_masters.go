package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

type masterReport struct {
	cluster.Master
	tservers []kudu.Registration
}

func (s *kuduSurvey) readMasters(ctx context.Context, addresses []string) []masterReport {
	reports := make([]masterReport, len(addresses))
	var group sync.WaitGroup
	for i, address := range addresses {
		group.Go(func() {
			if err := panics.Catch(func() (err error) { reports[i], err = s.readMaster(ctx, address); return err }); err != nil {
				reports[i].Master = cluster.Master{Address: address, Problem: err.Error()}
			}
		})
	}
	group.Wait()
	return reports
}

func (s *kuduSurvey) readMaster(ctx context.Context, address string) (masterReport, error) {
	var master kudu.Master
	err := promptly(ctx, address, func(ctx context.Context) (err error) {
		master, err = s.client.Master(ctx, address)
		return err
	})
	if err != nil {
		return masterReport{}, err
	}
	flags, mark, err := s.readFlags(ctx, address)
	if err != nil {
		return masterReport{}, err
	}
	tservers, err := s.client.TServers(ctx, address)
	if err != nil {
		return masterReport{}, err
	}
	var registered []string
	locations := map[string]string{}
	for _, tserver := range tservers {
		if tserver.Registered {
			registered, locations[tserver.UUID] = append(registered, tserver.UUID), tserver.Location
			// Begun now, the wait for a silent tserver overlaps that for a silent master.
			go func() { _ = s.greet(ctx, tserver.Server) }()
		}
	}
	slices.Sort(registered)
	return masterReport{tservers: tservers, Master: cluster.Master{
		Address:    address,
		UUID:       master.UUID,
		ClusterID:  master.ClusterID,
		Version:    master.Version,
		Role:       master.Role,
		Flags:      flags,
		FlagsMark:  mark,
		Registered: registered,
		Locations:  locations,
	}}, nil
}

// leadingMaster returns the one master that leads, or why there is none.
func leadingMaster(reports []masterReport) (*masterReport, error) {
	var leader *masterReport
	for i, report := range reports {
		if report.Role != cluster.RoleLeader {
			continue
		}
		// One of them may have founded an empty cluster, so neither is believed.
		if leader != nil {
			return nil, fmt.Errorf("masters %s and %s both claim to lead, with cluster IDs %q and %q",
				leader.Address, report.Address, leader.ClusterID, report.ClusterID)
		}
		leader = &reports[i]
	}
	switch {
	case leader == nil:
		return nil, errors.New("no leader master answered")
	case leader.ClusterID == "":
		return nil, fmt.Errorf("the leader master %s has not loaded its catalog", leader.Address)
	}
	return leader, nil
}

func (s *kuduSurvey) readMasterConfig(ctx context.Context, leader *masterReport, reports []masterReport) ([]cluster.MasterMember, error) {
	self := kudu.Server{UUID: leader.UUID, Address: leader.Address}
	config, err := s.client.MasterConfig(ctx, self)
	if err != nil {
		return nil, err
	}
	var members []cluster.MasterMember
	group := raftLog{tablet: kudu.CatalogTablet, leader: self}
	for _, peer := range slices.Concat(config.Peers, config.Pending) {
		if slices.ContainsFunc(members, func(member cluster.MasterMember) bool { return member.UUID == peer.UUID }) {
			continue
		}
		committed, _ := config.Peer(peer.UUID)
		members = append(members, cluster.MasterMember{UUID: peer.UUID, Address: peer.Address, Voter: committed.Voter})
		silent := slices.ContainsFunc(reports, func(report masterReport) bool { return report.Address == peer.Address && report.Problem != "" })
		if peer.UUID != self.UUID && !silent {
			group.followers = append(group.followers, peer.Server)
		}
	}
	current := findCaughtUp(ctx, s.client, []raftLog{group})
	for i, member := range members {
		members[i].Lagging = !current[replicaID{kudu.CatalogTablet, member.UUID}] ||
			member.UUID != self.UUID && !s.hasStored(ctx, kudu.Server{UUID: member.UUID, Address: member.Address}, config)
	}
	slices.SortFunc(members, func(a, b cluster.MasterMember) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.UUID, b.UUID))
	})
	return members, nil
}

// hasStored says that a master would start with a config. One that is only in its log does not count as it starts.
func (s *kuduSurvey) hasStored(ctx context.Context, master kudu.Server, config kudu.Consensus) bool {
	states, err := s.client.Consensus(ctx, master, kudu.CatalogTablet)
	own, has := states[kudu.CatalogTablet]
	return err == nil && has && own.Index >= config.Index
}

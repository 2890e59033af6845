package simulation

import (
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const clusterID = "id"

// survey is one reading of Kudu, as internal/observe makes it.
type survey struct {
	*world
	cluster.Kudu
	// unheard runs, but its answer is lost.
	unheard *instance
}

func (w *world) readKudu() cluster.Kudu {
	s := &survey{world: w, Kudu: cluster.Kudu{ReadAt: w.moment(), Problem: "no leader master answered"}}
	if w.unlucky(8) {
		s.unheard = pick(w, w.instances...)
	}
	w.operator.readingIsPartial, w.operator.unheard = false, s.unheard
	s.readMasters()
	leader := w.catalog.leader
	if leader != nil && s.hears(leader) {
		s.ClusterID, s.Problem, s.LagKnown = clusterID, "", w.operator.wantLag
		s.readCatalog()
	} else {
		leader = &instance{}
	}
	for _, k := range w.instances {
		if !k.server.isMaster() {
			s.readTServer(k, leader)
		}
	}
	return s.Kudu
}

func (s *survey) hears(k *instance) bool { return k != nil && k.running && k != s.unheard }

func (s *survey) flagsOf(k *instance) map[string]cluster.Flag {
	flags := map[string]cluster.Flag{}
	for _, name := range s.operator.wantFlags {
		flags[name] = cluster.Flag{Value: k.flags[name], Runtime: name != startFlag}
	}
	return flags
}

func (s *survey) readMasters() {
	for _, server := range s.servers {
		if !server.isMaster() || server.pod == nil {
			continue
		}
		k := server.kudu
		if !s.hears(k) {
			s.Masters = append(s.Masters, cluster.Master{Address: server.address, Problem: "refused"})
			continue
		}
		master := cluster.Master{Address: server.address, UUID: k.uuid, Version: k.version, Role: "FOLLOWER", Flags: s.flagsOf(k), Locations: map[string]string{}}
		master.FlagsMark = k.flags[cluster.FlagsMarkFlag]
		if k.hasCatalog {
			master.ClusterID = clusterID
		}
		if k == s.catalog.leader {
			master.Role = cluster.RoleLeader
		}
		for _, tserver := range s.instances {
			if location := k.registered[tserver]; location != "" {
				master.Registered, master.Locations[tserver.uuid] = append(master.Registered, tserver.uuid), location
			}
		}
		s.Masters = append(s.Masters, master)
	}
}

func (s *survey) readCatalog() {
	for _, m := range s.catalog.members {
		s.MasterConfig = append(s.MasterConfig, cluster.MasterMember{UUID: m.uuid, Address: m.server.address, Voter: m.voter, Lagging: s.lags(s.catalog, m)})
	}
	slices.SortFunc(s.MasterConfig, func(a, b cluster.MasterMember) int { return strings.Compare(a.Address, b.Address) })
	listed := s.tablets
	if len(listed) > 0 && s.unlucky(8) {
		listed, s.Problem, s.operator.readingIsPartial = listed[:s.random.IntN(len(listed))], "the catalog broke off", true
	}
	for _, r := range listed {
		s.Tablets = append(s.Tablets, s.readTablet(r))
	}
}

func (s *survey) lags(r *raft, m *member) bool {
	return !s.hears(r.leader) || !s.hears(m.instance) || m.behind || !m.voter || !slices.Equal(m.config, r.leader.config)
}

func (s *survey) readTablet(r *raft) cluster.Tablet {
	table := []string{1: "single", 3: "triple"}[r.factor]
	tablet := cluster.Tablet{ID: r.name, TableID: table, TableName: table, ReplicationFactor: r.factor, Bytes: 1 << 20, Health: cluster.Unavailable}
	for _, m := range r.members {
		tablet.Members = append(tablet.Members, cluster.Member{UUID: m.uuid, Voter: m.voter, Leaving: m.leaving})
		if s.LagKnown && s.lags(r, m) {
			tablet.Lagging = append(tablet.Lagging, m.uuid)
		}
	}
	slices.SortFunc(tablet.Members, func(a, b cluster.Member) int { return strings.Compare(a.UUID, b.UUID) })
	if !s.hears(r.leader) {
		s.Problem = "no leader answered for a tablet"
		return tablet
	}
	tablet.Leader = r.leader.uuid
	if heard := r.voters(func(m *member) bool { return s.hears(m.instance) }); heard > r.size()/2 {
		if tablet.Health = cluster.UnderReplicated; heard >= r.factor {
			tablet.Health = cluster.Healthy
		}
	}
	return tablet
}

func (s *survey) readTServer(k, leader *instance) {
	tserver := cluster.TServer{UUID: k.uuid, Location: leader.registered[k], Maintenance: k.maintenance && s.ClusterID != ""}
	known := slices.ContainsFunc(s.Masters, func(m cluster.Master) bool { return m.Locations[k.uuid] != "" }) ||
		slices.ContainsFunc(s.Tablets, func(t cluster.Tablet) bool {
			return slices.ContainsFunc(t.Members, func(m cluster.Member) bool { return m.UUID == k.uuid })
		})
	if known {
		tserver.Address = k.server.address
	} else if !tserver.Maintenance {
		return
	}
	if tserver.Registered = tserver.Location != ""; tserver.Registered {
		if tserver.Version = k.version; !k.running {
			tserver.Silence = s.now.Sub(k.downSince)
		}
	}
	if !known || !s.hears(k) {
		tserver.Problem = "refused"
	} else {
		tserver.Quiescing, tserver.Flags, tserver.FlagsMark = k.quiescing, s.flagsOf(k), k.flags[cluster.FlagsMarkFlag]
		if !k.fullSince.IsZero() {
			tserver.FreeBytes = new(int64(diskSize / 10))
		}
		tserver.Replicas = count(s.tablets, func(r *raft) bool { return r.member(k) != nil })
		tserver.Leaders = count(s.tablets, func(r *raft) bool { return r.leader == k })
	}
	s.TServers = append(s.TServers, tserver)
}

package observe

import (
	"maps"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
)

// judgeTablet combines the catalog's entry for a tablet with its replicas' own accounts.
func judgeTablet(entry catalogEntry, views []replicaView) cluster.Tablet {
	tablet := cluster.Tablet{
		ID:                entry.ID,
		TableID:           entry.table.ID,
		TableName:         entry.table.Name,
		Hidden:            entry.table.Hidden,
		Range:             entry.Range,
		ReplicationFactor: entry.table.ReplicationFactor,
		Health:            cluster.Unavailable,
	}
	running := map[string]bool{}
	for _, view := range views {
		tablet.Bytes = max(tablet.Bytes, view.Bytes)
		running[view.server] = view.Running
	}
	newest := newestView(views)
	if !newest.leads() {
		tablet.Members = unionOfConfigs(entry.Peers, newest.raft.Peers, newest.raft.Pending)
		return tablet
	}
	tablet.Leader = newest.server
	tablet.Members = unionOfConfigs(newest.raft.Peers, newest.raft.Pending)

	voters, runningVoters := 0, 0
	for _, peer := range newest.raft.Peers {
		if peer.Voter {
			voters++
			if running[peer.UUID] && !peer.Failed {
				runningVoters++
			}
		}
	}
	if runningVoters > voters/2 {
		tablet.Health = cluster.UnderReplicated
		if runningVoters >= tablet.ReplicationFactor {
			tablet.Health = cluster.Healthy
		}
	}
	return tablet
}

// newestView picks the account with the highest term, and within that the
// leader's. So a deposed leader that has not noticed is never believed.
func newestView(views []replicaView) replicaView {
	var newest replicaView
	for _, view := range views {
		sameTerm := view.raft.Term == newest.raft.Term && !newest.leads()
		if view.raft.Term > newest.raft.Term || sameTerm && (view.leads() || view.raft.Index > newest.raft.Index || newest.server == "") {
			newest = view
		}
	}
	return newest
}

func unionOfConfigs(configs ...[]kudu.Peer) []cluster.Member {
	byUUID := map[string]cluster.Member{}
	for _, peer := range slices.Concat(configs...) {
		known := byUUID[peer.UUID]
		byUUID[peer.UUID] = cluster.Member{UUID: peer.UUID, Voter: known.Voter || peer.Voter, Leaving: known.Leaving || peer.Leaving}
	}
	var members []cluster.Member
	for _, uuid := range slices.Sorted(maps.Keys(byUUID)) {
		members = append(members, byUUID[uuid])
	}
	return members
}

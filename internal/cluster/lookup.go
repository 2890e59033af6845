package cluster

import "slices"

// RoleLeader is the Role of the leading master.
const RoleLeader = "LEADER"

// MasterAt returns the master at an address, and whether it answered.
func (k *Kudu) MasterAt(address string) (Master, bool) {
	return First(k.Masters, func(m Master) bool { return m.Address == address && m.Problem == "" })
}

// MemberAt returns the member of the masters' Raft config at an address.
func (k *Kudu) MemberAt(address string) (MasterMember, bool) {
	return First(k.MasterConfig, func(m MasterMember) bool { return m.Address == address })
}

// Leader returns the master that the reading was taken from.
func (k *Kudu) Leader() (Master, bool) {
	return First(k.Masters, func(m Master) bool { return k.ClusterID != "" && m.ClusterID == k.ClusterID && m.Role == RoleLeader })
}

// TServerAt returns the identity that answered at an address.
func (k *Kudu) TServerAt(address string) (TServer, bool) {
	return First(k.TServers, func(t TServer) bool { return t.Address == address && t.Problem == "" })
}

// TServer returns the identity with a UUID.
func (k *Kudu) TServer(uuid string) (TServer, bool) {
	return First(k.TServers, func(t TServer) bool { return t.UUID == uuid })
}

// Live says that the server answers, and that the leader master places tablets on it.
func (t TServer) Live() bool {
	return t.Registered && t.Problem == ""
}

// Voters returns the UUIDs of the members that vote.
func (t Tablet) Voters() []string {
	uuids := make([]string, 0, len(t.Members))
	for _, member := range t.Members {
		if member.Voter {
			uuids = append(uuids, member.UUID)
		}
	}
	return uuids
}

// First returns the first item that matches, and whether there is one.
func First[T any](list []T, matches func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i], true
	}
	return found, false
}

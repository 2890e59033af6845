package observe

import (
	"regexp"
	"strconv"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// serverName is the name of a server's pod and Service.
type serverName struct {
	cluster string
	group   cluster.GroupID
	ordinal int
}

// No pool is called master or tserver, so the longest cluster name that fits is the right one.
var serverPattern = regexp.MustCompile(`^(.+)-(master|tserver|tserver-[a-z][a-z0-9]{0,11})-(0|[1-9]\d{0,2})$`)

func parseServerName(name string) (serverName, bool) {
	match := serverPattern.FindStringSubmatch(name)
	if match == nil {
		return serverName{}, false
	}
	ordinal, err := strconv.Atoi(match[3])
	return serverName{match[1], cluster.GroupID(match[2]), ordinal}, err == nil
}

// groupOf returns a group to add to, which may be a pool that the snapshot lacks so far.
func groupOf(s *cluster.Snapshot, id cluster.GroupID) *cluster.Group {
	if pool := id.Pool(); pool != "" && s.Pools[pool] == nil {
		s.Pools[pool] = &cluster.Group{Servers: map[int]cluster.Server{}}
	}
	return s.Group(id)
}

package simulation

import (
	"maps"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// badTemplate is a pod template with which Kudu cannot start.
const badTemplate = "bad"

// startContainer does what the chart's start script does, and what Kudu does as it starts.
func (w *world) startContainer(s *server) {
	files := s.pod.mounted
	s.pod.Launched = true
	switch {
	case s.pod.Started.Template == badTemplate:
		w.crash(s, "unknown command line flag")
		return
	case files.external && files.Assigned[s.name].Host == "" && s.kudu == nil:
		return
	case s.isMaster() && !w.startMaster(s):
		return
	case s.kudu == nil:
		w.format(s)
	}
	k := s.kudu
	k.running, k.behind, k.registered = true, true, map[*instance]string{}
	k.version, k.masters = strings.TrimPrefix(s.pod.Started.Image, "kudu:"), files.PublishedMasters
	k.flags = map[string]string{}
	maps.Copy(k.flags, files.rendered[s.group].Flags)
	k.flags["rpc_proxied_addresses"], k.flags[advertisedFlag] = "0.0.0.0:0", files.Assigned[s.name].Host
	w.say("%s starts as %s", s.name, k.uuid)
}

const advertisedFlag = "rpc_proxy_advertised_addresses"

func (w *world) format(s *server) {
	s.kudu = &instance{uuid: w.newID("uuid"), server: s}
	w.instances = append(w.instances, s.kudu)
}

// startMaster returns whether the master comes up.
func (w *world) startMaster(s *server) bool {
	files := s.pod.mounted
	listed := slices.Contains(files.MasterList, s.ordinal)
	switch {
	case s.kudu != nil && s.kudu.hasCatalog:
		if extra := len(files.MasterList) - len(s.kudu.config); !listed || extra < 0 || extra > 1 {
			w.crash(s, "the master lists differ")
			return false
		}
	case listed && files.MayJoin == s.ordinal && len(files.MasterList) > 1:
		if slices.ContainsFunc(files.MasterList, func(other int) bool { return other != s.ordinal && !w.server(s.group, other).runs() }) {
			return false
		}
		if w.listDifferences(files.MasterList) > 1 || w.masterMember(s) != nil {
			w.crash(s, "Kudu only supports adding one master at a time")
			return false
		}
		w.format(s)
	case listed && files.MayFound:
		w.checkFounding(s)
		w.format(s)
		return true
	default:
		w.crash(s, "EmptyMaster: it may neither found a cluster nor join one")
		return false
	}
	// A master that is no member asks once, as it starts. So does one that was removed, which counts as a fault.
	if w.masterMember(s) == nil && w.catalog.leader != nil {
		w.catalog.members = append(w.catalog.members, &member{instance: s.kudu})
		if s.kudu.hasCatalog {
			w.faultAt = w.moment()
		}
	}
	return true
}

func (w *world) masterMember(s *server) *member {
	found, _ := cluster.First(w.catalog.members, func(m *member) bool { return m.server == s })
	return found
}

// storeMasterConfig writes the Raft config to the disks of the members that it reaches.
func (w *world) storeMasterConfig(reaches func(*member) bool) {
	var config []int
	for _, m := range w.catalog.members {
		config = append(config, m.server.ordinal)
	}
	for _, m := range w.catalog.members {
		if m.config == nil || w.catalog.leader != nil && reaches(m) {
			m.config = config
		}
	}
}

// listDifferences counts the masters that are only in a list, or only in the Raft config.
func (w *world) listDifferences(list []int) int {
	both := count(w.catalog.members, func(m *member) bool { return slices.Contains(list, m.server.ordinal) })
	return len(list) + len(w.catalog.members) - 2*both
}

// found makes the catalog once every master of the first list runs.
func (w *world) found() {
	first := w.server(cluster.MasterGroup, 0)
	if len(w.catalog.members) > 0 || !first.runs() {
		return
	}
	list := first.pod.mounted.MasterList
	if slices.ContainsFunc(list, func(ordinal int) bool { return !w.server(first.group, ordinal).runs() }) {
		return
	}
	for _, ordinal := range list {
		master := w.server(first.group, ordinal).kudu
		master.hasCatalog, w.catalog.members = true, append(w.catalog.members, &member{instance: master, voter: true})
	}
}

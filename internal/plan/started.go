package plan

import (
	"strings"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A pod's stamp dates from its creation, but each start of its container reads the ConfigMap anew.

// flagsMark returns the mark of the flags that a server's present start has read, or is empty if that is unknown.
func (v *view) flagsMark(server cluster.Server) string {
	master, _ := v.Kudu.MasterAt(server.Address)
	tserver, _ := v.Kudu.TServerAt(server.Address)
	// Kubernetes gives whole seconds, so in a pod's first one the answer may be its predecessor's.
	isOwn := v.Kudu.ReadAt.After(server.Pod.Since) && v.Kudu.ReadAt.Sub(server.Pod.Created) >= time.Second
	if mark := master.FlagsMark + tserver.FlagsMark; isOwn && strings.Contains(mark, cluster.FlagsMarkPrefix) {
		return mark
	}
	return ""
}

// started returns a pod's stamp, corrected by what is known of its container.
func (v *view) started(server cluster.Server) cluster.Start {
	started, wanted := server.Pod.Started, v.Rendered[server.Group]
	if mark := v.flagsMark(server); mark != "" && mark == wanted.Flags[cluster.FlagsMarkFlag] {
		started.Flags, started.AskedFlags = wanted.Flags, wanted.AskedFlags
	}
	// A tserver's longer list cannot be counted on, since its container reads the short one if it restarts.
	started.Masters = min(started.Masters, v.held.PublishedMasters)
	return started
}

// hasUnknownFlags says that a container started between two edits, and that the flags of that moment were never recorded.
func (v *view) hasUnknownFlags(server cluster.Server) bool {
	mark := v.flagsMark(server)
	return mark != "" && mark != v.started(server).Flags[cluster.FlagsMarkFlag]
}

// correctStamps records what only the present release can tell, before an edit replaces it.
func (v *view) correctStamps() {
	task := Task{Name: "CorrectStamps"}
	for _, server := range v.everyRunning() {
		if server.Pod == nil || server.Pod.Deleting {
			continue
		}
		stamp, started := server.Pod.Started, v.started(server)
		if started.Masters != stamp.Masters || started.Flags[cluster.FlagsMarkFlag] != stamp.Flags[cluster.FlagsMarkFlag] {
			task.Actions = append(task.Actions, NotePod{server, cluster.PodStart, toJSON(started)})
		}
	}
	v.schedule(task)
}

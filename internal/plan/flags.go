package plan

import (
	"fmt"
	"maps"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const setFlagsTask = "SetFlags"

// setFlagsLive changes the flags that need no restart. All servers are in one
// task, so that a value that Kudu refuses stops at the first.
func (v *view) setFlagsLive() {
	task := Task{Name: setFlagsTask}
	var said []string
	for _, server := range v.everyRunning() {
		if server.Pod == nil || server.Pod.Deleting || v.isSuspended(server) || v.outdated(server) != "" {
			continue
		}
		changes := v.flagChanges(server)
		if len(changes) == 0 {
			continue
		}
		v.Unsettled = fmt.Sprintf("Setting --%s on %s", changes[0].name, server.Name)
		_, unknown := cluster.First(changes, func(c flagChange) bool { _, known := v.changesLive(server.Group, c); return !known })
		if unknown || v.answeringUUID(server) == "" {
			continue
		}
		task.Actions = append(task.Actions, v.setFlags(server, changes)...)
		said = append(said, server.Name)
	}
	task.Events = []Event{{Reason: "FlagsSet", Message: "Changed flags without a restart on " + strings.Join(said, ", ")}}
	v.schedule(task)
	if failure := v.Failures[setFlagsTask]; strings.Contains(failure, " refused --") && v.Unsettled != "" {
		v.Stall = stalled("FlagRefused", "%s. Correct the flag in the spec.", strings.TrimSuffix(failure, "."))
	}
}

func (v *view) setFlags(server cluster.Server, changes []flagChange) []Action {
	// Until the second note is written, the first says that the flags may have either value.
	note := cluster.LiveFlags{Restarts: -1, Values: map[string]string{}, Defaults: map[string]string{}}
	maps.Copy(note.Values, server.Pod.LiveFlags.Values)
	maps.Copy(note.Defaults, server.Pod.LiveFlags.Defaults)
	var sets []Action
	for _, change := range changes {
		note.Values[change.name] = change.value
		if flag := v.flagsOf(server)[change.name]; flag.IsDefault && flag.Value != "<redacted>" {
			note.Defaults[change.name] = flag.Value
		}
		sets = append(sets, SetFlag{server.Address, change.name, change.value})
	}
	before := NotePod{server, cluster.PodLiveFlags, toJSON(note)}
	note.Restarts = server.Pod.Restarts
	return append(append([]Action{before}, sets...), NotePod{server, cluster.PodLiveFlags, toJSON(note)})
}

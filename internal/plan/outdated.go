package plan

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Nothing restarts without need.

// A kubelet grows a mounted file system within this time, if the driver can do that at all.
const onlineResizePatience = 5 * time.Minute

// outdated says why a pod must be restarted, or is empty.
func (v *view) outdated(server cluster.Server) string {
	pod := server.Pod
	if pod == nil || pod.Deleting || v.Rendered == nil {
		return ""
	}
	started, wanted := pod.Started, v.Rendered[server.Group]
	switch {
	case v.suspensionChanged(server):
		return "spec.suspend changed"
	// A person may be running a tool in it.
	case v.isSuspended(server):
		return ""
	case v.restartOf(server) != nil:
		return askedBy(v.restartOf(server))
	case started.Image != wanted.Image:
		return "its image changed"
	case started.Asked != wanted.Asked && started.Template != wanted.Template:
		return "its pod template changed"
	case started.References != wanted.References:
		return "a Secret or ConfigMap that it uses changed"
	case started.Security != wanted.Security:
		return "spec.security, its krb5.conf or its certificate changed"
	case keyChanged(server.Ordinal, started, wanted):
		return "its Kerberos key changed"
	case started.Masters < wanted.Masters:
		return "there are more masters to report to"
	case server.Role == cluster.MasterRole && v.staleLocation(server) != "":
		return v.staleLocation(server)
	}
	for _, claim := range server.Claims {
		if since := claim.ResizePendingSince; since.After(pod.Created) && v.Now.Sub(since) > onlineResizePatience {
			return fmt.Sprintf("claim %s grows only when it is mounted again", claim.Name)
		}
	}
	return cmp.Or(v.outdatedFlag(server), v.outdatedOutside(server))
}

func (v *view) outdatedFlag(server cluster.Server) string {
	pod := server.Pod
	if v.hasUnknownFlags(server) {
		return "its container started with flags that have been edited again since"
	}
	for _, change := range v.flagChanges(server) {
		// A server that crashes cannot be given a flag while it runs.
		value, setLive := pod.LiveFlags.Values[change.name]
		crashes := pod.Fault != nil && pod.Fault.Crashes > 0 && change.name != defaultReplicasFlag && (!setLive || value != change.value)
		if live, known := v.changesLive(server.Group, change); known && !live || crashes {
			return fmt.Sprintf("--%s changed", change.name)
		}
	}
	return ""
}

// waitsForRestart says that a new chart would start the pod differently, though the spec asks for nothing new.
func (v *view) waitsForRestart(server cluster.Server) bool {
	if server.Pod == nil || v.Rendered == nil || v.outdated(server) != "" {
		return false
	}
	return server.Pod.Started.Template != v.Rendered[server.Group].Template || len(v.flagDifferences(server)) > len(v.flagChanges(server))
}

// templateIsLive says that a new pod would get what was last rendered, so that no pod restarts twice.
func (v *view) templateIsLive(server cluster.Server) bool {
	set := v.Group(server.Group).Set
	return set != nil && set.Observed && reflect.DeepEqual(set.Start, v.Rendered[server.Group])
}

// The chart sets this flag by the number of tservers.
const defaultReplicasFlag = "default_num_replicas"

// flagChange is a flag that a server does not have as it should.
type flagChange struct {
	name, value string
	// toUnknownDefault marks a flag that the server started with, and that is no longer set.
	toUnknownDefault bool
}

func (v *view) flagDifferences(server cluster.Server) []flagChange {
	started, live, wanted := v.started(server).Flags, server.Pod.LiveFlags, v.Rendered[server.Group].Flags
	names := slices.Concat(slices.Collect(maps.Keys(started)), slices.Collect(maps.Keys(live.Values)), slices.Collect(maps.Keys(wanted)))
	slices.Sort(names)
	var changes []flagChange
	for _, name := range slices.Compact(names) {
		value, known := wanted[name]
		if !known {
			value, known = live.Defaults[name]
		}
		running, set := live.Values[name]
		// A container that restarted may have read the flags from before the change, or after it.
		doubtful := set && live.Restarts != server.Pod.Restarts
		if !set {
			running, set = started[name]
		}
		if name != cluster.FlagsMarkFlag && (doubtful || !known || !set || running != value) {
			changes = append(changes, flagChange{name, value, !known})
		}
	}
	return changes
}

// flagChanges leaves out the differences that only a new chart brought.
func (v *view) flagChanges(server cluster.Server) []flagChange {
	started, wanted := v.started(server), v.Rendered[server.Group]
	return filter(v.flagDifferences(server), func(change flagChange) bool {
		_, setLive := server.Pod.LiveFlags.Values[change.name]
		asked := slices.Contains(started.AskedFlags, change.name) || slices.Contains(wanted.AskedFlags, change.name)
		return setLive || started.Asked != wanted.Asked || change.name == defaultReplicasFlag || asked && !v.startedAsSpecified(server, change.name)
	})
}

// startedAsSpecified says that a server has the very value that the spec gives a flag, to which a new chart may have added.
func (v *view) startedAsSpecified(server cluster.Server, flag string) bool {
	specified, isSpecified := v.SpecFlags(server.Group)[flag]
	value, isSet := v.started(server).Flags[flag]
	return isSpecified && isSet && value == specified
}

// changesLive says whether Kudu accepts a change without a restart, and whether a server has told us.
func (v *view) changesLive(group cluster.GroupID, change flagChange) (live, known bool) {
	if change.toUnknownDefault {
		return false, true
	}
	if !slices.Contains(v.WantFlags, change.name) {
		v.WantFlags = append(v.WantFlags, change.name)
	}
	if !slices.Contains(v.AskedFlags, change.name) {
		return false, false
	}
	for _, server := range v.running(group.Role()) {
		if v.answers(server) {
			// Kudu would take a locked flag from every server now, and refuse it at each one's next start.
			flag := v.flagsOf(server)[change.name]
			return flag.Runtime && (!flag.Unsafe || v.Rendered[group].Flags["unlock_unsafe_flags"] == "true"), true
		}
	}
	return false, false
}

func (v *view) flagsOf(server cluster.Server) map[string]cluster.Flag {
	if master, answers := v.Kudu.MasterAt(server.Address); answers {
		return master.Flags
	}
	tserver, _ := v.Kudu.TServerAt(server.Address)
	return tserver.Flags
}

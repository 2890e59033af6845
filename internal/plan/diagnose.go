package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const (
	// Pulling, provisioning and scheduling often fail once and then succeed.
	pendingGrace = 30 * time.Second
	// Stopping a pod, attaching its volumes or answering a call takes less than this.
	stuckGrace = 3 * time.Minute
	// Kudu keeps 1% of a disk back, and fails writes or aborts at that point.
	nearlyFullPercent = 98
)

// crashCauses are tried in order against a crashed container's reason and message.
var crashCauses = []struct {
	pattern      *regexp.Regexp
	reason, cure string
}{
	{regexp.MustCompile(`StoredFormatMismatch:`), "StoredFormatMismatch", ""},
	{regexp.MustCompile(`UnreadableDisk:`), "UnreadableDisk", ""},
	{regexp.MustCompile(`(?i)clock.*(unsynchronized|not synchronized)|timed out waiting for clock|could not (read|get) (system )?(time|clock)`), "ClockUnsynchronized",
		"Run NTP on the node, or set spec.clock.source to builtin with your NTP servers, or to unsynchronized if all pods share one machine."},
	{regexp.MustCompile(`(?i)hole.?punch`), "NoHolePunching", "Use a StorageClass with ext4 or XFS."},
	{regexp.MustCompile(`(?i)no space left|insufficient disk space|disk quota|are full|is full`), "DiskFull", "Raise the role's storage.size."},
	{regexp.MustCompile(`OOMKilled|lack of memory`), "OutOfMemory", "Kudu sizes itself by resources.limits.memory, so raise that."},
	{regexp.MustCompile(`(?i)unknown command line flag|illegal value|failed validation|(unsafe|experimental) flags?|detected inconsistency in command-line flags`), "FlagRefused", "Correct the flag in the spec."},
	{regexp.MustCompile(``), "ServerCrashing", "Correct the spec, or see the pod's log."},
}

// diagnose names a failure that will not go away by itself.
func (v *view) diagnose() *Stall {
	if stall := cmp.Or(v.lostCatalog(), v.stuckPod()); stall != nil {
		return stall
	}
	for _, server := range v.everyRunning() {
		if v.departs(server) || v.isSuspended(server) || v.isUnlisted(server) && server.Note(cluster.NoteServerUUID) != "" || v.isOutdated(server) {
			continue
		}
		if stall := cmp.Or(v.diagnosePod(server), v.fullDisk(server)); stall != nil {
			return stall
		}
	}
	return v.lostTablet()
}

func (v *view) stuckPod() *Stall {
	server, found := cluster.First(v.Existing(cluster.Roles...), func(s cluster.Server) bool { return stillRuns(s) && s.Pod.Overdue > stuckGrace })
	if !found {
		return nil
	}
	return stalled("PodStuck", "%s was deleted, but its node does not confirm that it has stopped. Bring the node back or, once you are sure that it is off, delete the Node object.", server.Name)
}

func (v *view) lostCatalog() *Stall {
	list := v.held.MasterList
	empty := filter(v.running(cluster.MasterRole), func(s cluster.Server) bool {
		return slices.Contains(list, s.Ordinal) && s.Pod != nil && s.Pod.Fault != nil && lacksCatalog(s.Pod.Fault)
	})
	if v.Kudu.ClusterID != "" || len(list)-len(empty) > len(list)/2 {
		return nil
	}
	return stalled("CatalogLost", "%d of %d masters have no catalog, such as %s. They are kept from starting, since they would serve an empty one over the existing data. "+
		"Restore their volumes, or follow docs/recovery.md.", len(empty), len(list), empty[0].Name)
}

func (v *view) diagnosePod(server cluster.Server) *Stall {
	if server.Pod == nil {
		if set := v.Group(server.Group).Set; set != nil && set.Problem != "" {
			return stalled("PodNotCreated", "Kubernetes refuses to create %s: %s", server.Name, set.Problem)
		}
		return nil
	}
	fault := server.Pod.Fault
	switch {
	case server.Pod.Deleting || fault != nil && lacksCatalog(fault):
		return nil
	case fault == nil:
		return v.diagnoseSilence(server)
	}
	said := strings.TrimRight(cmp.Or(fault.Message, fault.Reason), ".\n")
	if fault.Crashes > 1 {
		for _, cause := range crashCauses {
			if cause.pattern.MatchString(fault.Reason + " " + fault.Message) {
				return stalled(cause.reason, "%s keeps stopping: %s. %s", server.Name, said, cause.cure)
			}
		}
	}
	if fault.Crashes > 0 || v.Now.Sub(server.Pod.Since) < pendingGrace {
		return nil
	}
	return v.diagnosePending(server, said)
}

// diagnoseSilence is for a pod of which Kubernetes reports no fault. One that is opening its disks may take hours.
func (v *view) diagnoseSilence(server cluster.Server) *Stall {
	switch pod := server.Pod; {
	case pod.Ready() || v.Now.Sub(pod.Since) < stuckGrace:
	case pod.Up && !v.Kudu.ReadAt.IsZero() && !v.answers(server) && (server.Role == cluster.MasterRole || v.Kudu.ClusterID != ""):
		return stalled("ServerUnreachable", "%s runs, but has not answered the operator or registered with the masters. Check its flags, and the network policies.", server.Name)
	case !pod.Up && !pod.Launched:
		return stalled("PodNotStarting", "Kudu's container in %s has not started, as happens when a volume cannot be mounted or an init container does not end. See the pod's events.", server.Name)
	}
	return nil
}

// diagnosePending is for a pod whose container has never run.
func (v *view) diagnosePending(server cluster.Server, said string) *Stall {
	fault := server.Pod.Fault
	if why := stranded(server); why != "" && v.whyRetireDisks(server) == "" {
		return stalled("NodeLost", "%s cannot be scheduled, because %s. Bring the node back, or rebuild the server elsewhere with a Replace operation or spec.rebuildOnLostNode.", server.Name, why)
	} else if why != "" && v.Outage != "" {
		return stalled("NodeLost", "%s cannot be scheduled, because %s. It cannot be rebuilt while a majority is missing. Bring the node back, or follow docs/recovery.md.", server.Name, why)
	} else if why != "" {
		return nil
	}
	if claim, found := cluster.First(server.Claims, func(c cluster.Claim) bool { return !c.Bound }); found {
		if claim.ClassMissing || claim.Class == "" {
			return stalled("ClaimUnbound", "Claim %s has no volume, and its StorageClass %q does not exist. Create that class or a default one, or a matching PersistentVolume.", claim.Name, claim.Class)
		}
		if fault.Reason != "Unschedulable" || strings.Contains(strings.ToLower(said), "volume") {
			return stalled("ClaimUnbound", "Claim %s gets no volume of %s: %s. Check the claim's events, and the provisioner of StorageClass %q. "+
				"If a new pool's size or class was wrong, replace the pool. If a new cluster's was, delete the cluster and its claims.", claim.Name, bytesText(claim.Request), said, claim.Class)
		}
	}
	switch {
	case fault.Reason == "Unschedulable":
		return stalled("Unschedulable", "%s fits on no node: %s. Add a node, or change %s's resources or scheduling.", server.Name, said, server.Group.Path())
	case strings.Contains(fault.Reason, "Image"):
		return stalled("ImageUnavailable", "%s cannot get its image: %s. Correct spec.image or its pullSecrets.", server.Name, said)
	}
	return stalled("PodNotStarting", "%s cannot start: %s. Correct the spec, or see the pod's events.", server.Name, said)
}

func (v *view) fullDisk(server cluster.Server) *Stall {
	tserver, _ := v.Kudu.TServerAt(server.Address)
	if tserver.FreeBytes == nil {
		return nil
	}
	capacity := capacityOf(server)
	if *tserver.FreeBytes >= capacity/100*(100-nearlyFullPercent) {
		return nil
	}
	return stalled("DiskFull", "%s has %s left of %s. Raise %s or %s.replicas, or delete data.",
		server.Name, bytesText(*tserver.FreeBytes), bytesText(capacity), v.Disks(server.Group).Data.Setting, server.Group.Path())
}

// missingAPI holds up nothing: the rest of the release has been applied.
func (v *view) missingAPI() *Stall {
	if len(v.Unserved) == 0 {
		return nil
	}
	return stalled("MissingAPI", "Kubernetes has no CRD for %s. Everything else is applied. Install the CRD, or remove what asks for it from the spec.",
		strings.Join(v.Unserved, ", "))
}

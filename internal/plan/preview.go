package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// Preview is all that carrying out a spec would do, where a Decision is only the next step.
type Preview struct {
	// Refusals are named by the reason that status would give.
	Refusals []Effect `json:"refusals,omitempty"`
	// Operations are in the order in which they would run.
	Operations []string `json:"operations,omitempty"`
	// Started, Stopped, Removed and Rebuilt name servers.
	Started []string `json:"started,omitempty"`
	Stopped []string `json:"stopped,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Rebuilt []string `json:"rebuilt,omitempty"`
	// Restarts says why each pod restarts, LiveFlags what is set on it, and Claims to what size a claim grows.
	Restarts  []Effect `json:"restarts,omitempty"`
	LiveFlags []Effect `json:"liveFlags,omitempty"`
	Claims    []Effect `json:"claims,omitempty"`
	// Replicas and Bytes are those that move.
	Replicas int   `json:"replicas"`
	Bytes    int64 `json:"bytes"`
	// Warnings name outages, and what could not be worked out.
	Warnings []string `json:"warnings,omitempty"`

	// WantFlags are the flags that the reading must include for Restarts and LiveFlags to be complete.
	WantFlags []string `json:"-"`
}

// Effect is one line of a preview.
type Effect struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// HoldAtEnd is Hold without the values that only wait for their turn. What it renders is for Preview alone.
func (p Planner) HoldAtEnd() (cluster.Held, *Stall) {
	held, stall := p.Hold()
	held.PublishedMasters = max(held.PublishedMasters, int(p.view.Spec.Master.Replicas))
	if held.Images = nil; p.view.scaleInRefusal() == nil {
		held.TargetTServers = p.view.wanted
	}
	return held, stall
}

// Preview says what would be done, once Rendered is set.
func (p Planner) Preview() Preview {
	var preview Preview
	v := p.view.afterArrivals(&preview)
	v.publishOutside()
	drains := v.previewOperations(&preview)
	for _, id := range v.Groups(cluster.Roles...) {
		for _, server := range v.Snapshot.Servers(id, max(v.Wanted(id), v.counts[id])) {
			leaves := server.Ordinal >= v.Wanted(id) && (drains || server.Role == cluster.MasterRole)
			v.previewServer(&preview, server, leaves)
		}
	}
	for _, d := range v.smallDisks() {
		preview.Claims = append(preview.Claims, Effect{d.Name, d.wanted.String()})
	}
	if !v.Spec.Hibernated && v.Status.ClusterID != "" {
		v.previewMoves(&preview, drains)
	}
	slices.Sort(v.WantFlags)
	slices.Sort(preview.Warnings)
	preview.WantFlags, preview.Warnings = slices.Compact(v.WantFlags), slices.Compact(preview.Warnings)
	return preview
}

// afterArrivals returns a view in which the tservers that are to be added have registered, empty.
func (v *view) afterArrivals(preview *Preview) *view {
	s := *v.Snapshot
	s.Kudu.TServers = slices.Clone(s.Kudu.TServers)
	for _, server := range v.running(cluster.TServerRole) {
		if server.Pod != nil || len(server.Claims) > 0 || v.isKnownToKudu(server) {
			continue
		}
		location, choices := emptiestLocation(s.Kudu.TServers)
		if zone := v.zoneOf(server); zone != "" {
			location = "/" + zone
		} else if choices > 1 {
			preview.Warnings = append(preview.Warnings, "The moves are for new tservers that spread evenly over the zones, which is up to the scheduler")
		}
		disks := v.Disks(server.Group)
		s.Kudu.TServers = append(s.Kudu.TServers, cluster.TServer{
			UUID: server.Name, Address: server.Address, Location: location, Registered: true, FreeBytes: new(disks.Data.Value() * int64(disks.DataDisks)),
		})
	}
	return newView(&s)
}

func emptiestLocation(tservers []cluster.TServer) (location string, choices int) {
	counts := map[string]int{}
	for _, tserver := range filter(tservers, cluster.TServer.Live) {
		counts[tserver.Location]++
	}
	for i, other := range slices.Sorted(maps.Keys(counts)) {
		if i == 0 || counts[other] < counts[location] {
			location = other
		}
	}
	return location, len(counts)
}

// previewOperations returns whether a scale-in goes ahead.
func (v *view) previewOperations(preview *Preview) bool {
	for _, op := range slices.Concat(changes, finishes) {
		if !op.wanted(v) || slices.Contains(preview.Operations, op.name) {
			continue
		}
		if op.refusal != nil {
			if stall := op.refusal(v); stall != nil {
				preview.Refusals = append(preview.Refusals, Effect{stall.Reason, stall.Message})
				continue
			}
		}
		// Each of these ends by evening out, and leaves nothing for the others.
		settles := []string{create.name, scaleIn.name, scaleOut.name, rebalance.name}
		if !slices.Contains(settles, op.name) || !slices.ContainsFunc(preview.Operations, func(name string) bool { return slices.Contains(settles, name) }) {
			preview.Operations = append(preview.Operations, op.name)
		}
		if v.Spec.Hibernated {
			break
		}
	}
	return slices.Contains(preview.Operations, scaleIn.name)
}

func (v *view) previewServer(preview *Preview, server cluster.Server, leaves bool) {
	why := v.outdated(server)
	if why == "" && v.Spec.External.Enabled() && v.lacksOutsideAddress(server) {
		why = "it gets an address for outside clients"
	}
	switch {
	case v.Spec.Hibernated:
		if server.Pod != nil {
			preview.Stopped = append(preview.Stopped, server.Name)
		}
	case leaves:
		preview.Removed = append(preview.Removed, server.Name)
	case server.Pod == nil:
		preview.Started = append(preview.Started, server.Name)
	case slices.Contains(preview.Operations, rebuild.name) && (hasDeletedClaim(server) || v.whyRetireDisks(server) != ""):
		preview.Rebuilt = append(preview.Rebuilt, server.Name)
	case why != "":
		preview.Restarts = append(preview.Restarts, Effect{server.Name, why})
		if _, outage := v.dangerOfStopping(server); outage != "" {
			preview.Warnings = append(preview.Warnings, outage)
		}
	default:
		for _, change := range v.flagChanges(server) {
			if _, known := v.changesLive(server.Group, change); known {
				preview.LiveFlags = append(preview.LiveFlags, Effect{server.Name, fmt.Sprintf("--%s=%s", change.name, change.value)})
			} else {
				preview.Warnings = append(preview.Warnings, fmt.Sprintf("No %s says whether --%s needs a restart", server.Role, change.name))
			}
		}
	}
}

func (v *view) previewMoves(preview *Preview, drains bool) {
	var now *turn
	if drains {
		now = cmp.Or(v.snapshotIsComplete(), moveReplicasOff.next(v))
	} else if (v.EvenOutPending || v.SettledTServers != v.count) && v.evensOut() && v.atWantedCounts() {
		moves, err := placement.Rebalance(v.layout(nil))
		if now = cmp.Or(v.tabletsAreHealthy(), v.moving(moves)); err != nil {
			now = waiting("%v", err)
		}
	}
	switch {
	case now == nil:
	case now.run == nil:
		preview.Warnings = append(preview.Warnings, "Cannot tell what moves: "+now.message)
	default:
		preview.Replicas, preview.Bytes = now.left, now.bytesLeft
		if v.usesKudusRebalancer() && v.evensOut() {
			preview.Warnings = append(preview.Warnings, "Kudu's rebalancer makes a plan of its own, which may move more")
		}
	}
}

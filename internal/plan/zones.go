package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// A master asks for a tserver's location once, as it registers, and keeps the answer until it
// restarts. So a tserver is not listed, and cannot register, until its zone is known.

// zoneOf returns where a server runs or last ran: a zone, cluster.NoZone, or nothing while that is unknown.
func (v *view) zoneOf(server cluster.Server) string {
	pool, _ := v.Pool(server.Group)
	return cmp.Or(pool.Zone, cmp.Or(server.Pod, &cluster.Pod{}).Zone, server.Note(cluster.NoteZone))
}

// locations returns what Kudu is to be told of each tserver, by name.
func (v *view) locations() map[string]string {
	// An adoption restarts nothing, and those masters have every tserver outside a zoned pool in one place.
	fromNodes := (v.Spec.TServer.ZonesFromNodes == nil || *v.Spec.TServer.ZonesFromNodes) &&
		!slices.ContainsFunc(v.running(cluster.MasterRole), func(s cluster.Server) bool { return s.Pod != nil && s.Pod.Started.Template == adopted })
	locations := map[string]string{}
	var zones, zoneless []string
	for _, server := range v.running(cluster.TServerRole) {
		switch pool, _ := v.Pool(server.Group); {
		case pool.Zone == "" && (!fromNodes || v.zoneOf(server) == cluster.NoZone):
			zoneless = append(zoneless, server.Name)
		case v.zoneOf(server) != "":
			locations[server.Name], zones = "/"+v.zoneOf(server), append(zones, v.zoneOf(server))
		}
	}
	// Kudu gives each of three locations a third of all replicas, however few its servers. So servers
	// without a zone are a location of their own only if there are enough others, or none.
	fallback := "default"
	if slices.Sort(zones); len(zones) > 0 && len(slices.Compact(slices.Clone(zones))) < 3 {
		fallback = zones[0]
	}
	for _, name := range zoneless {
		locations[name] = "/" + fallback
	}
	return locations
}

// staleLocation says why a master must restart to learn where a tserver is now, or is empty.
func (v *view) staleLocation(server cluster.Server) string {
	master, answers := v.Kudu.MasterAt(server.Address)
	if !answers || !server.Pod.Up || !v.Kudu.ReadAt.After(server.Pod.Since) || server.Pod.Started.Template == adopted {
		return ""
	}
	for _, tserver := range v.Kudu.TServers {
		name, _, _ := strings.Cut(tserver.Address, ".")
		if has, wanted := master.Locations[tserver.UUID], v.held.Locations[name]; tserver.Live() && has != "" && wanted != "" && has != wanted {
			return fmt.Sprintf("it has %s in location %s, and not in %s", name, has, wanted)
		}
	}
	return ""
}

// repairPlacement has replicas evened out if that takes some out of a zone that has too many of a tablet's. They
// get there when Kudu heals during a zone's outage, or when locations change.
func (v *view) repairPlacement() {
	if v.EvenOutPending || v.Mover != nil || !v.evensOut() || !v.atWantedCounts() {
		return
	}
	locations := map[string]string{}
	for _, tserver := range v.Kudu.TServers {
		if tserver.Live() {
			locations[tserver.UUID] = tserver.Location
		}
	}
	// One of two zones must hold a majority, but need not hold more. Kudu's own rebalancer leaves that as it is.
	zones, spare := len(v.zoneSizes()), 0
	if zones == 2 && !v.usesKudusRebalancer() {
		spare = 1
	} else if zones < 3 {
		return
	}
	crowded := map[string]string{}
	for _, tablet := range v.Kudu.Tablets {
		// Kudu's own rebalancer does not see hidden tablets, and would be run for ever.
		if location := holderBeyondMajority(voterPlaces(tablet, locations), spare); location != "" && tablet.ReplicationFactor >= 3 && (!tablet.Hidden || !v.usesKudusRebalancer()) {
			crowded[tablet.ID] = location
		}
	}
	if len(crowded) == 0 || v.tabletsAreHealthy() != nil {
		return
	}
	moves, _ := placement.Rebalance(v.layout(nil))
	v.EvenOutPending = slices.ContainsFunc(moves, func(m placement.Move) bool {
		return crowded[m.Tablet] == locations[m.From] && locations[m.To] != locations[m.From]
	})
}

// zoneSizes counts the live tservers by location.
func (v *view) zoneSizes() map[string]int {
	sizes := map[string]int{}
	for _, tserver := range filter(v.Kudu.TServers, cluster.TServer.Live) {
		sizes[tserver.Location]++
	}
	return sizes
}

// inSmallerZone says that some zone has more tservers to share its replicas.
func (v *view) inSmallerZone(tserver cluster.TServer) bool {
	sizes := v.zoneSizes()
	return slices.ContainsFunc(slices.Collect(maps.Values(sizes)), func(size int) bool { return size > sizes[tserver.Location] })
}

// unequalZones names a server that, with nothing left to move, holds more than others because its zone is smaller.
func (v *view) unequalZones() string {
	live := filter(v.Kudu.TServers, cluster.TServer.Live)
	if len(live) == 0 {
		return ""
	}
	byReplicas := func(a, b cluster.TServer) int { return a.Replicas - b.Replicas }
	most, least, sizes := slices.MaxFunc(live, byReplicas), slices.MinFunc(live, byReplicas), v.zoneSizes()
	if most.Replicas-least.Replicas < 2 || sizes[most.Location] >= sizes[least.Location] {
		return ""
	}
	return fmt.Sprintf("Counts are even only within each zone: %s holds %d replicas and %s holds %d, because %s has %d of the tservers and %s has %d. "+
		"The smaller zone's disks fill first, so give every zone as many tservers.",
		v.nameOf(most.UUID), most.Replicas, v.nameOf(least.UUID), least.Replicas, most.Location, sizes[most.Location], least.Location, sizes[least.Location])
}

// voterPlaces returns the place of each of a tablet's voters, given places by UUID.
func voterPlaces(tablet cluster.Tablet, places map[string]string) []string {
	var found []string
	for _, uuid := range tablet.Voters() {
		found = append(found, places[uuid])
	}
	return found
}

// holderOfMajority returns a place without which the other voters are no majority, or nothing.
func holderOfMajority(places []string) string { return holderBeyondMajority(places, 0) }

// holderBeyondMajority returns a place that would still be such a holder with spare of its voters elsewhere.
func holderBeyondMajority(places []string, spare int) string {
	for _, place := range places {
		elsewhere := 0
		for _, other := range places {
			if other != place {
				elsewhere++
			}
		}
		if place != "" && place != cluster.NoZone && elsewhere+spare <= len(places)/2 {
			return place
		}
	}
	return ""
}

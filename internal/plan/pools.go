package plan

import (
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A pool that the spec lacks is one that is scaled to zero, and runs by its recorded settings until then.

func (v *view) holdPools() map[string]cluster.HeldPool {
	pools := map[string]cluster.HeldPool{}
	for _, id := range v.Groups(cluster.TServerRole)[1:] {
		held := v.holdTServers(id)
		// Until its StatefulSet has shrunk, it may be making claims of which that is the only record.
		if set := v.Group(id).Set; v.IsRemoved(id) && (v.counts[id] > 0 || set != nil && (set.Replicas > 0 || !set.Observed)) {
			held.Removed = v.Group(id).Recorded
		}
		if !v.IsRemoved(id) || held.Services > 0 || held.Removed != nil {
			pools[id.Pool()] = held
		}
	}
	return pools
}

// unknownPoolRefusal keeps a cluster from starting without servers that may hold data, and that it cannot run.
func (v *view) unknownPoolRefusal() *Stall {
	for _, id := range v.Groups(cluster.TServerRole) {
		if !v.IsRemoved(id) || v.counts[id] == 0 || v.Group(id).Recorded != nil {
			continue
		}
		if servers := v.Snapshot.Servers(id, v.counts[id]); servers[len(servers)-1].Pod != nil && !slices.ContainsFunc(servers, hasOwnClaim) {
			return &Stall{Reason: "Settling", Message: fmt.Sprintf("Waiting for the claims of pool %q, which hold its settings", id.Pool()), Passes: true}
		}
		return stalled("UnknownPool", "The spec lacks pool %q, whose %d servers may hold data and whose settings are not recorded. "+
			"Add it to spec.tserver.pools with its storage; with replicas 0, it is drained. If the chart alone has drained it, delete its claims.", id.Pool(), v.counts[id])
	}
	return nil
}

// movedPoolRefusal is for a pool that is put back before it is drained, which the API server takes for a new one.
// In another zone, its pods could not reach their disks, and Kudu would be told wrong locations.
func (v *view) movedPoolRefusal() *Stall {
	for _, server := range v.Existing(cluster.TServerRole) {
		pool, _ := v.Pool(server.Group)
		recorded := v.Group(server.Group).Recorded
		if recorded != nil && recorded.Zone != pool.Zone && slices.ContainsFunc(server.Claims, func(c cluster.Claim) bool { return c.Bound }) {
			return stalled("StoredFormatMismatch", "Pool %q still has servers with zone %q, not %q. Remove it from the spec again, "+
				"and add it with the old zone, or the new zone under another name.", server.Group.Pool(), recorded.Zone, pool.Zone)
		}
	}
	return nil
}

// poolNote is what a server's claims record of its pool, or empty.
func (v *view) poolNote(id cluster.GroupID) string {
	pool, known := v.Pool(id)
	if !known {
		return ""
	}
	pool.Replicas = 0
	return toJSON(pool)
}

// toDrain returns the departing servers, but none while another group waits for its retired
// claims to go, as when a move between pools is reversed late. Its servers may be needed for the data.
func (v *view) toDrain() []cluster.Server {
	if slices.ContainsFunc(v.Groups(cluster.TServerRole), func(id cluster.GroupID) bool { return v.counts[id] < v.Wanted(id) }) {
		return nil
	}
	return v.departing()
}

// awaitArrivals keeps a drain from beginning before the servers that are to take the data have come:
// the others might lack the room, or be too few for a new table.
func (v *view) awaitArrivals() *turn {
	departing := v.departing()
	if !slices.ContainsFunc(departing, v.isKnownToKudu) {
		return nil
	}
	for _, server := range v.running(cluster.TServerRole) {
		if v.counts[server.Group] <= v.Wanted(server.Group) && !v.isKnownToKudu(server) {
			return waiting("Waiting for %s to start before any server is emptied", server.Name)
		}
	}
	return nil
}

func (v *view) isKnownToKudu(server cluster.Server) bool {
	return slices.ContainsFunc(v.Kudu.TServers, func(t cluster.TServer) bool { return t.Address == server.Address })
}

// raiseReplicas tells how to get to so many tservers.
func (v *view) raiseReplicas(count int) string {
	if len(v.Groups(cluster.TServerRole)) == 1 {
		return fmt.Sprintf("Raise spec.tserver.replicas to %d", count)
	}
	return fmt.Sprintf("Raise spec.tserver.replicas or those of a pool, to %d in all", count)
}

package plan

import (
	"fmt"
	"math"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

const (
	// No move fills its target's disks further than this.
	fullPercent = 85
	// unlimited leaves space for sums over a thousand servers.
	unlimited = math.MaxInt64 >> 11
)

// Handoffs plans the hand-offs that even out leaders.
func Handoffs(reading cluster.Kudu) []placement.Handoff {
	return placement.Leaders(layout(reading, nil, nil))
}

func (v *view) layout(draining []cluster.Server) ([]placement.Server, []placement.Tablet) {
	var uuids []string
	for _, tserver := range v.Kudu.TServers {
		if slices.ContainsFunc(draining, func(s cluster.Server) bool { return s.Address == tserver.Address }) {
			uuids = append(uuids, tserver.UUID)
		}
	}
	return layout(v.Kudu, uuids, v.capacities())
}

// capacities returns the size of each tserver's data disks by address.
func (v *view) capacities() map[string]int64 {
	capacities := map[string]int64{}
	for _, server := range v.Existing(cluster.TServerRole) {
		capacities[server.Address] = capacityOf(server)
	}
	return capacities
}

func capacityOf(server cluster.Server) (capacity int64) {
	for _, claim := range server.Claims {
		if claim.HoldsData() {
			capacity += claim.Capacity
		}
	}
	return capacity
}

// layout shows the planner a reading as it will be once the moves in flight have ended.
func layout(reading cluster.Kudu, draining []string, capacities map[string]int64) ([]placement.Server, []placement.Tablet) {
	incoming := map[string]int64{}
	tablets := make([]placement.Tablet, len(reading.Tablets))
	for i, tablet := range reading.Tablets {
		tablets[i] = placement.Tablet{ID: tablet.ID, Table: tablet.TableID, Range: tablet.Range, Bytes: tablet.Bytes, Hidden: tablet.Hidden}
		for _, member := range tablet.Members {
			if member.Leaving {
				continue
			}
			tablets[i].Replicas = append(tablets[i].Replicas, member.UUID)
			if member.UUID == tablet.Leader {
				tablets[i].Leader = member.UUID
			}
			if !member.Voter {
				incoming[member.UUID] += tablet.Bytes
			}
		}
	}
	servers := make([]placement.Server, len(reading.TServers))
	for i, tserver := range reading.TServers {
		drains := slices.Contains(draining, tserver.UUID)
		servers[i] = placement.Server{
			ID:       tserver.UUID,
			Zone:     tserver.Location,
			Draining: drains,
			// A person who put a server in maintenance mode, or quiesced it, wants it left alone.
			Fixed: !drains && (!tserver.Live() || tserver.Maintenance || tserver.Quiescing),
			Room:  room(tserver, capacities[tserver.Address]) - incoming[tserver.UUID],
		}
	}
	return servers, tablets
}

// room goes by both the claim's size and the free space, since a volume may share its file system.
func room(tserver cluster.TServer, capacity int64) int64 {
	if tserver.FreeBytes == nil {
		return capacity/100*fullPercent - tserver.Bytes
	}
	if capacity == 0 {
		capacity = tserver.Bytes + *tserver.FreeBytes
	}
	reserve := capacity / 100 * (100 - fullPercent)
	return min(capacity-tserver.Bytes, *tserver.FreeBytes) - reserve
}

// moverOverfills says that writes have used up the room that the mover's plan counted on.
func (v *view) moverOverfills() bool {
	capacities := v.capacities()
	return slices.ContainsFunc(v.Kudu.TServers, func(t cluster.TServer) bool {
		return t.Problem == "" && slices.Contains(v.Mover.Targets, t.UUID) && room(t, capacities[t.Address]) < 0
	})
}

func bytesText(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

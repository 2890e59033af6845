package plan

import (
	"cmp"
	"fmt"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// Finding is a weakness that status reports while the cluster runs on. The zero value says that there is none.
type Finding struct{ Reason, Message string }

// exposure says which one node or zone holds a majority. It is nil while that is unknown or changing.
func (v *view) exposure() *Finding {
	if v.Mover != nil || v.Trouble != "" || v.tabletsAreHealthy() != nil || v.movesInFlight() > 0 {
		return nil
	}
	nodeOf := func(s cluster.Server) string { return cmp.Or(s.Pod, &cluster.Pod{}).Node }
	return new(cmp.Or(v.exposureTo("node", "NodeHoldsMajority", nodeOf), v.exposureTo("zone", "ZoneHoldsMajority", v.zoneOf)))
}

func (v *view) exposureTo(kind, reason string, placeOf func(cluster.Server) string) Finding {
	places := map[string]string{}
	for _, server := range v.running(cluster.TServerRole) {
		tserver, _ := v.Kudu.TServerAt(server.Address)
		places[tserver.UUID] = placeOf(server)
	}
	for _, tablet := range v.Kudu.Tablets {
		if place := holderOfMajority(voterPlaces(tablet, places)); place != "" {
			cure := fmt.Sprintf("Run tservers in at least three %ss, and let Kudu know their zones; see docs/zones.md.", kind)
			if tablet.ReplicationFactor < 3 {
				cure = "Raise the table's replication factor to 3."
			}
			return Finding{reason, fmt.Sprintf("Losing %s %s would leave tablet %s of table %q without a majority. %s", kind, place, tablet.ID, tablet.TableName, cure)}
		}
	}
	var masters []string
	for _, server := range v.running(cluster.MasterRole) {
		masters = append(masters, placeOf(server))
	}
	if place := holderOfMajority(masters); place != "" {
		return Finding{reason, fmt.Sprintf("Losing %s %s would leave the masters without a majority. Run at least three, in three %[1]ss.", kind, place)}
	}
	return Finding{}
}

// disksTooSmall names a group whose disks would be overfull after the moves that make counts equal.
// Disks that are all alike and all full, in zones of one size, are a different matter.
func (v *view) disksTooSmall(moves []placement.Move) string {
	gains, capacities := map[string]int64{}, v.capacities()
	for _, move := range moves {
		gains[move.To] += move.Bytes
		gains[move.From] -= move.Bytes
	}
	var largest int64
	for _, server := range v.running(cluster.TServerRole) {
		largest = max(largest, capacities[server.Address])
	}
	for _, server := range v.running(cluster.TServerRole) {
		tserver, _ := v.Kudu.TServerAt(server.Address)
		capacity, gain := capacities[server.Address], gains[tserver.UUID]
		if tserver.Live() && !v.departs(server) && capacity > 0 && gain > room(tserver, capacity) && (gain > 0 || capacity < largest || v.inSmallerZone(tserver)) {
			return fmt.Sprintf("With equal counts, %s would hold %s, which fills its %s past %d%%. Raise %s, or add tservers to its zone.",
				server.Name, bytesText(tserver.Bytes+gain), bytesText(capacity), fullPercent, v.Disks(server.Group).Data.Setting)
		}
	}
	return ""
}

package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// An empty master never founds a cluster over existing data: Kudu would serve
// an empty catalog and call it healthy. What prevents that is kept on the claims.

const formatVersion = 1

// ReasonWrongClusterID says that the masters serve another cluster than the claims record.
const ReasonWrongClusterID = "WrongClusterID"

func (v *view) format(id cluster.GroupID) cluster.Format {
	disks := v.Disks(id)
	return cluster.Format{
		Version:       formatVersion,
		Namespace:     v.Namespace,
		ClusterDomain: v.Spec.ClusterDomain,
		MasterPort:    v.Spec.Master.Ports.RPC,
		TServerPort:   v.Spec.TServer.Ports.RPC,
		DataDisks:     disks.DataDisks,
		WALDisk:       disks.WAL != nil,
	}
}

// inherited returns the servers with a volume that was there before the KuduCluster, and of which nothing is recorded.
func (v *view) inherited() []cluster.Server {
	return filter(v.Existing(cluster.Roles...), func(server cluster.Server) bool {
		return slices.ContainsFunc(server.Claims, func(c cluster.Claim) bool {
			// Times are in whole seconds, and one kubectl apply can make both the claim and the cluster.
			older := c.Created.Before(v.Created) || !c.Labelled && v.Masters.Set == nil
			return (c.Restored || c.Bound && older) && !c.Deleting && c.Notes[cluster.NoteFormat] == ""
		})
	})
}

func (v *view) mayFound() bool {
	return cmp.Or(v.note(cluster.NoteClusterID), v.Status.ClusterID, v.Kudu.ClusterID) == "" && !slices.ContainsFunc(v.inherited(), hasOwnClaim)
}

// oldClaimsGoing keeps a new cluster from taking its identity from the claims of a deleted one.
func (v *view) oldClaimsGoing() *Stall {
	server, found := cluster.First(v.Existing(cluster.Roles...), hasDeletedClaim)
	if !found || v.Masters.Set != nil || v.Status.ClusterID != "" {
		return nil
	}
	return &Stall{Reason: "Settling", Message: fmt.Sprintf("Waiting for the deleted claims of an earlier %s to go", server.Name), Passes: true}
}

// storedFormatRefusal keeps pods from starting on claims that the spec does not describe.
func (v *view) storedFormatRefusal() *Stall {
	id := v.note(cluster.NoteClusterID)
	for _, server := range v.Existing(cluster.Roles...) {
		for _, claim := range server.Claims {
			if other := claim.Notes[cluster.NoteClusterID]; other != "" && other != id {
				return stalled("MixedClaims", "Claim %s belongs to Kudu cluster %s, but other claims belong to %s. Remove those that are not this cluster's.", claim.Name, other, id)
			}
			if difference := v.formatDifference(server, claim.Notes[cluster.NoteFormat]); difference != "" {
				return stalled("StoredFormatMismatch", "Claim %s was written with %s. Create the KuduCluster or the pool again to match, or give it another name.", claim.Name, difference)
			}
		}
	}
	if _, recorded := v.recordedMasters(); recorded || len(v.inherited()) == 0 {
		return nil
	}
	// Some masters with old volumes and some with new ones could found a second cluster beside the first.
	masters := filter(v.inherited(), func(s cluster.Server) bool { return s.Role == cluster.MasterRole })
	if len(masters) == 0 || v.mayFound() && len(masters) != int(v.Spec.Master.Replicas) {
		return stalled("UnrecordedClaims", "%s already has a volume, which may hold data, but %d masters have one and the spec asks for %d. "+
			"Restore or create the masters' claims, or delete the others, or give the cluster another name.", v.inherited()[0].Name, len(masters), v.Spec.Master.Replicas)
	}
	return nil
}

func (v *view) formatDifference(server cluster.Server, note string) string {
	if note == "" {
		return ""
	}
	var stored cluster.Format
	if err := json.Unmarshal([]byte(note), &stored); err != nil || stored.Version != formatVersion {
		return fmt.Sprintf("a format that this operator does not know, %s", note)
	}
	wanted, storage := v.format(server.Group), "tserver.storage"
	if _, known := v.Pool(server.Group); known {
		storage = "tserver.pools." + server.Group.Pool() + ".storage"
	} else if server.Group.Pool() != "" {
		// Nothing runs on the claims that a removed pool has left.
		wanted.DataDisks, wanted.WALDisk = stored.DataDisks, stored.WALDisk
	}
	for _, field := range []struct {
		name           string
		stored, wanted any
	}{
		{"the namespace", stored.Namespace, wanted.Namespace},
		{"clusterDomain", stored.ClusterDomain, wanted.ClusterDomain},
		{"master.ports.rpc", stored.MasterPort, wanted.MasterPort},
		{"tserver.ports.rpc", stored.TServerPort, wanted.TServerPort},
		{storage + ".dataDisks", stored.DataDisks, wanted.DataDisks},
		{"a " + storage + ".wal disk:", stored.WALDisk, wanted.WALDisk},
	} {
		if field.stored != field.wanted {
			return fmt.Sprintf("%s %v, not %v", field.name, field.stored, field.wanted)
		}
	}
	return ""
}

func (v *view) foreignCatalog() *Stall {
	recorded := v.note(cluster.NoteClusterID)
	if recorded == "" || v.Kudu.ClusterID == "" || v.Kudu.ClusterID == recorded {
		return nil
	}
	return stalled(ReasonWrongClusterID, "The masters serve Kudu cluster %s, but the claims belong to %s, so nothing is changed. Restore the masters' volumes; see docs/recovery.md.",
		v.Kudu.ClusterID, recorded)
}

// recordOnClaims writes what must outlive the KuduCluster.
func (v *view) recordOnClaims() {
	id := v.note(cluster.NoteClusterID)
	if v.led() {
		id = v.Kudu.ClusterID
	}
	// A guess about volumes that the operator did not make is not recorded until Kudu confirms it.
	if id == "" && !v.held.MayFound && v.note(cluster.NoteFormat) == "" {
		return
	}
	notes := map[string]string{
		cluster.NoteClusterID: id,
		cluster.NoteMasters:   formatOrdinals(v.held.MasterList),
		cluster.NoteVersion:   cmp.Or(v.commonVersion(), v.note(cluster.NoteVersion)),
	}
	task := Task{Name: "RecordOnClaims"}
	for _, server := range v.Existing(cluster.Roles...) {
		if v.IsRemoved(server.Group) && v.Group(server.Group).Recorded == nil {
			continue
		}
		notes[cluster.NoteFormat], notes[cluster.NotePool] = toJSON(v.format(server.Group)), v.poolNote(server.Group)
		notes[cluster.NoteZone] = v.zoneOf(server)
		for _, claim := range server.Claims {
			changed := map[string]string{}
			for key, value := range notes {
				if claim.Notes[key] != value {
					changed[key] = value
				}
			}
			used := claim.Labelled || claim.Notes[cluster.NoteFormat] != "" || server.Pod != nil
			if len(changed) > 0 && used && !claim.Deleting && !v.isBeingBound(claim) {
				task.Actions = append(task.Actions, NoteClaim{claim, changed})
			}
		}
	}
	if v.schedule(task) {
		v.Unsettled = "Recording the cluster's identity on its claims"
	}
}

package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// growVolumes only waits. The claims are raised at once, since a full disk may be what blocks all else.
var growVolumes = operation{
	name:   "GrowVolumes",
	wanted: func(v *view) bool { return len(v.smallDisks()) > 0 },
	steps: always(step{"ExpandClaims", func(v *view) *turn {
		small := v.smallDisks()
		if len(small) == 0 {
			return nil
		}
		now := waiting("Waiting for claim %s to grow to %s", small[0].Name, small[0].wanted.String())
		if failure := v.Failures[growTask]; failure != "" {
			now.message += ": " + failure
		}
		now.left = len(small)
		return now
	}}),
}

const growTask = "GrowClaims"

// disk is a bound claim, and the setting that gives its size.
type disk struct {
	cluster.Claim
	group   cluster.GroupID
	setting string
	wanted  resource.Quantity
}

func (v *view) disks() []disk {
	var disks []disk
	for _, server := range v.everyRunning() {
		for _, claim := range server.Claims {
			switch wanted := v.Disks(server.Group); {
			case !claim.Bound || claim.Deleting || v.IsRemoved(server.Group):
			case server.Role == cluster.MasterRole:
				disks = append(disks, disk{claim, server.Group, "spec.master.storage.size", v.Spec.Master.Storage.Size})
			case claim.HoldsData():
				disks = append(disks, disk{claim, server.Group, wanted.Data.Setting, wanted.Data.Quantity})
			case wanted.WAL != nil:
				disks = append(disks, disk{claim, server.Group, wanted.WAL.Setting, wanted.WAL.Quantity})
			}
		}
	}
	return disks
}

func (v *view) smallDisks() []disk {
	return filter(v.disks(), func(d disk) bool { return d.Capacity < d.wanted.Value() && (d.Expandable || v.Wanted(d.group) > 0) })
}

func (v *view) volumeRefusal() *Stall {
	// A group that is being emptied for good is no reason to refuse a size that is meant for its successor.
	disks := filter(v.disks(), func(d disk) bool { return v.Wanted(d.group) > 0 })
	for _, d := range disks {
		size := resource.NewQuantity(d.Request, resource.BinarySI)
		if d.Capacity < d.wanted.Value() && d.Request < d.wanted.Value() && !d.Expandable {
			return stalled("VolumeCannotGrow", "Claim %s cannot grow to %s, because StorageClass %q does not allow volume expansion. Set %s back to %s, or set allowVolumeExpansion on the class.",
				d.Name, d.wanted.String(), d.Class, d.setting, size)
		}
		// A few larger claims are a person's doing. A request that never came true can be taken back.
		if !slices.ContainsFunc(disks, func(other disk) bool {
			return other.group == d.group && other.setting == d.setting && min(other.Request, other.Capacity) <= d.wanted.Value()
		}) {
			return stalled("VolumeCannotShrink", "Claim %s cannot shrink from %s to %s. Set %s back to %[2]s. Tservers can move to a pool with smaller disks.", d.Name, size, d.wanted.String(), d.setting)
		}
	}
	return nil
}

func (v *view) growClaims() {
	task := Task{Name: growTask}
	for _, d := range v.smallDisks() {
		if d.Request < d.wanted.Value() {
			task.Actions = append(task.Actions, GrowClaim{d.Claim, d.wanted.Value()})
		}
	}
	v.schedule(task)
}

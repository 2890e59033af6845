package plan

import (
	"iter"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Status must not grow with the number of tablets.
const mostLostTabletsListed = 50

// lostTablets yields each tablet whose majority was on disks that have been wiped, with the voters
// that are left. No wait brings such a majority back, unlike one on servers that are only down.
func (v *view) lostTablets() iter.Seq2[cluster.Tablet, []string] {
	return func(yield func(cluster.Tablet, []string) bool) {
		for _, tablet := range v.Kudu.Tablets {
			if tablet.Health != cluster.Unavailable {
				continue
			}
			voters := tablet.Voters()
			survivors := filter(voters, func(uuid string) bool {
				current, answers := v.Kudu.TServerAt(v.addresses[uuid])
				return !answers || current.UUID == uuid
			})
			if len(survivors) < len(voters) && len(survivors) <= len(voters)/2 && !yield(tablet, survivors) {
				return
			}
		}
	}
}

func (v *view) lostTablet() *Stall {
	for tablet, survivors := range v.lostTablets() {
		voters := len(tablet.Voters())
		return stalled("TabletLost", "Tablet %s of table %q has lost %d of its %d replicas with their disks. Follow docs/recovery.md, or drop the table.",
			tablet.ID, tablet.TableName, voters-len(survivors), voters)
	}
	return nil
}

// recoverableTablets lists the lost tablets of which every survivor runs. The one that is forced
// wins the next election, so any other than that with the newest log would discard writes.
func (v *view) recoverableTablets() (listed []v1alpha1.LostTablet) {
	for tablet, survivors := range v.lostTablets() {
		v.WantLag = true
		running := filter(tablet.ByLog, func(uuid string) bool { return slices.Contains(survivors, uuid) })
		if len(running) > 0 && len(running) == len(survivors) {
			listed = append(listed, v1alpha1.LostTablet{ID: tablet.ID, Server: v.nameOf(running[0]), Survivors: survivors})
		}
		if len(listed) == mostLostTabletsListed {
			break
		}
	}
	return listed
}

package backup

import (
	"fmt"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// shareRetention keeps whatever another KuduBackup of the same location would, since they continue the
// same chains. If that is more than the spec asks for, it returns a sentence that says why.
func (t *Task) shareRetention(others []v1alpha1.KuduBackup) (note string) {
	backup, isBackup := t.Owner.(*v1alpha1.KuduBackup)
	if !isBackup || backup.Spec.Retention == nil {
		return ""
	}
	t.request.Retention = backup.Spec.Retention
	for _, other := range others {
		own, theirs := t.request.Retention, other.Spec.Retention
		if other.Name == backup.Name || location(other.Spec.Storage) != location(t.storage) {
			continue
		}
		if theirs == nil {
			t.request.Retention = nil
			return fmt.Sprintf(". Nothing expires, because KuduBackup %q shares the location and has no retention. Give it one, or delete it", other.Name)
		}
		if theirs.Chains > max(1, own.Chains) || theirs.Days > own.Days {
			t.request.Retention = &v1alpha1.Retention{Chains: max(own.Chains, theirs.Chains), Days: max(own.Days, theirs.Days)}
			note = fmt.Sprintf(". The longer retention of KuduBackup %q applies, because it shares the location", other.Name)
		}
	}
	return note
}

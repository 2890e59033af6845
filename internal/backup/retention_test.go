package backup

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestRetentionDeletesNothingThatAnotherBackupOfTheLocationKeeps(t *testing.T) {
	type retention = v1alpha1.Retention
	for name, c := range map[string]struct {
		path         string
		theirs, want *retention
		message      string
	}{
		"no retention":     {"", nil, nil, `^done\. Nothing expires, because KuduBackup "other"`},
		"more days":        {"", &retention{Days: 365}, &retention{Days: 365}, `^done\. The longer retention of KuduBackup "other"`},
		"chains":           {"", &retention{Chains: 12}, &retention{Chains: 12, Days: 7}, `^done\. The longer retention`},
		"fewer days":       {"", &retention{Days: 1}, &retention{Days: 7}, "^done$"},
		"another location": {"elsewhere", nil, &retention{Days: 7}, "^done$"},
	} {
		s, backup, other := newStage(t), newBackup("nightly", "@daily"), newBackup("other", "")
		backup.Spec.Retention, other.Spec.Retention, other.Spec.Storage.Path = &retention{Days: 7}, c.theirs, c.path
		s.Backups = []v1alpha1.KuduBackup{*backup, *other}

		task := OfBackup(backup)
		s.settle(task)
		_, _, asked := jobOf(t, task)
		assert.Equal(t, c.want, asked.Retention, name)

		s.end(batchv1.JobComplete, goodRun)
		s.settle(OfBackup(backup))
		assert.Regexp(t, c.message, backup.Status.Message, name)
	}
}

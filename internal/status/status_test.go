package status

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// ready returns a snapshot whose status says Ready, and the decision that led to it.
func ready(t *testing.T) (*cluster.Snapshot, plan.Decision) {
	s := &cluster.Snapshot{Now: time.Now(), Generation: 1, Rendered: cluster.Rendered{}}
	s.Masters.Set, s.TServers.Set = &cluster.StatefulSet{}, &cluster.StatefulSet{}
	decision := plan.Decision{Fresh: true, Imbalance: new(""), Servers: []v1alpha1.ServerStatus{{Name: "a", Bytes: new(int64(1000))}}}
	s.Status, _ = Next(s, cluster.Held{}, decision, nil, nil)
	require.True(t, meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionReady))
	return s, decision
}

func trueConditions(s *cluster.Snapshot, decision plan.Decision) []string {
	next, _ := Next(s, cluster.Held{}, decision, nil, nil)
	var kinds []string
	for _, condition := range next.Conditions {
		if condition.Status == "True" {
			kinds = append(kinds, condition.Type)
		}
	}
	return kinds
}

func TestStatusIsWrittenOnlyForANotableChange(t *testing.T) {
	s, decision := ready(t)
	for bytes, want := range map[int64]bool{1000: false, 1040: false, 1100: true} {
		decision.Servers = []v1alpha1.ServerStatus{{Name: "a", Bytes: &bytes}}
		_, changed := Next(s, cluster.Held{}, decision, nil, nil)
		require.Equal(t, want, changed, bytes)
	}
}

func TestAReceiptIsWrittenForNewInputsAndNotForAnEditedObject(t *testing.T) {
	s, decision := ready(t)
	s.Status.Release = &v1alpha1.ReleaseReceipt{Inputs: "a", Objects: "a"}
	for receipt, want := range map[*v1alpha1.ReleaseReceipt]bool{{Inputs: "a", Objects: "b"}: false, {Inputs: "b", Objects: "b"}: true, nil: true} {
		next, changed := Next(s, cluster.Held{}, decision, nil, receipt.DeepCopy())
		require.Equal(t, want, changed, receipt)
		require.Equal(t, receipt, next.Release)
	}
}

func TestTheLastBackupOutlivesItsKuduBackupAndIsNotThatOfAnEarlierCluster(t *testing.T) {
	s, decision := ready(t)
	backups := []v1alpha1.KuduBackup{{Status: v1alpha1.KuduBackupStatus{LastSuccess: &v1alpha1.SparkRun{PointInTime: &metav1.Time{Time: s.Now}}}}}
	s.Created = s.Now.Add(time.Hour)
	next, _ := Next(s, cluster.Held{}, decision, backups, nil)
	require.Nil(t, next.LastBackup)

	s.Created = s.Now.Add(-time.Hour)
	next, changed := Next(s, cluster.Held{}, decision, backups, nil)
	require.True(t, changed)
	s.Status = next
	next, changed = Next(s, cluster.Held{}, decision, nil, nil)
	require.False(t, changed)
	require.Equal(t, s.Now, next.LastBackup.PointInTime.Time)
}

func TestBriefTroubleChangesNoConditionButNeverMakesANewSpecReady(t *testing.T) {
	s, decision := ready(t)
	decision.Trouble, decision.Outage, decision.Imbalance = "an election", "an election", nil
	s.TroubledSince = s.Now.Add(-time.Second)
	require.Equal(t, []string{"Ready", "Available", "Balanced"}, trueConditions(s, decision))
	s.Generation++
	require.NotContains(t, trueConditions(s, decision), "Ready")
	s.TroubledSince = s.Now.Add(-time.Minute)
	require.Empty(t, trueConditions(s, decision))
}

func TestStallExcludesReadyAndReconcilingAndIsAnnouncedOnce(t *testing.T) {
	s, decision := ready(t)
	decision.Stall = &plan.Stall{Reason: "ServerCrashing", Message: strings.Repeat("ü", 2000) + " Correct the spec."}
	require.Equal(t, []string{"Stalled", "Available", "Balanced"}, trueConditions(s, decision))

	next, _ := Next(s, cluster.Held{}, decision, nil, nil)
	events := Changes(s.Status, next)
	require.Len(t, events, 1)
	require.True(t, utf8.ValidString(events[0].Message))
	require.LessOrEqual(t, len(events[0].Message), 1024)
	require.True(t, strings.HasSuffix(events[0].Message, "Correct the spec."))
	require.Empty(t, Changes(next, next))
}

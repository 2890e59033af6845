package backup

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func newBackup(name, schedule string) *v1alpha1.KuduBackup {
	return &v1alpha1.KuduBackup{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1},
		Spec:       v1alpha1.KuduBackupSpec{Cluster: "demo", Storage: v1alpha1.BackupStorage{Claim: "c"}, Schedule: schedule},
	}
}

func newRestore(name string) *v1alpha1.KuduRestore {
	return &v1alpha1.KuduRestore{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1},
		Spec:       v1alpha1.KuduRestoreSpec{Cluster: "demo", Storage: &v1alpha1.BackupStorage{Claim: "c"}},
	}
}

// stage plays the controller and Kubernetes.
type stage struct {
	World
	t       *testing.T
	started int
}

func newStage(t *testing.T) *stage {
	healthy := []metav1.Condition{{Type: v1alpha1.ConditionAvailable, Status: "True"}, {Type: v1alpha1.ConditionReady, Status: "True"}}
	return &stage{t: t, World: World{Now: noon, Cluster: &v1alpha1.KuduCluster{Status: v1alpha1.KuduClusterStatus{Conditions: healthy}}}}
}

func (s *stage) step(task *Task) Decision {
	d := task.Decide(s.World)
	s.Jobs = slices.DeleteFunc(slices.Clone(s.Jobs), func(job batchv1.Job) bool {
		return slices.ContainsFunc(d.Delete, func(gone *batchv1.Job) bool { return gone.Name == job.Name })
	})
	if d.Start != nil {
		job, err := task.Job(d.Start, v1alpha1.Jobs{}, corev1.PodSpec{})
		require.NoError(s.t, err)
		job.UID = types.UID(job.Name)
		s.Jobs = append(s.Jobs, *job)
		s.started++
	}
	return d
}

func (s *stage) settle(task *Task) Decision {
	s.step(task)
	s.step(task)
	return s.step(task)
}

// run gives the newest Job a pod.
func (s *stage) run(phase corev1.PodPhase, state corev1.ContainerState) *batchv1.Job {
	job := &s.Jobs[len(s.Jobs)-1]
	s.Pods = []corev1.Pod{{
		ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: job.UID, Controller: new(true)}}},
		Status:     corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{Name: ContainerName, State: state}}},
	}}
	return job
}

func (s *stage) end(kind batchv1.JobConditionType, message string) {
	job := s.run(corev1.PodSucceeded, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: message}})
	job.Status.Conditions = []batchv1.JobCondition{{Type: kind, Status: "True", LastTransitionTime: metav1.NewTime(s.Now)}}
}

const goodRun = `{"message": "done", "pointInTimeMs": 1893499205000}`

func TestABackupRunsOnceEvenIfItsStatusOrItsJobIsLost(t *testing.T) {
	s, backup := newStage(t), newBackup("once", "")
	s.step(OfBackup(backup.DeepCopy()))
	s.end(batchv1.JobComplete, goodRun)
	s.settle(OfBackup(backup))
	s.Jobs, backup.Generation = nil, 2
	s.settle(OfBackup(backup))
	assert.Equal(t, 1, s.started)
	assert.Equal(t, v1alpha1.OperationSucceeded, backup.Status.Phase)
	assert.Equal(t, noon.Add(5*time.Second), backup.Status.LastSuccess.PointInTime.UTC())
}

func TestAScheduleMakesOneRunOfThoseThatWereMissedAndNeverOverlaps(t *testing.T) {
	s, backup := newStage(t), newBackup("nightly", "CRON_TZ=Asia/Tokyo 0 2 * * *")
	s.settle(OfBackup(backup))
	s.end(batchv1.JobComplete, goodRun)
	assert.Equal(t, noon.Add(5*time.Hour), s.settle(OfBackup(backup)).Wake.UTC())
	assert.Equal(t, 1, s.started)
	for range 2 {
		s.Now = s.Now.AddDate(0, 0, 9)
		s.settle(OfBackup(backup))
		assert.Equal(t, 2, s.started)
	}
}

func TestAFailureKeepsTheLastGoodRunAndHistoryIsBounded(t *testing.T) {
	s, backup := newStage(t), newBackup("hourly", "@hourly")
	s.settle(OfBackup(backup))
	s.end(batchv1.JobComplete, goodRun)
	s.settle(OfBackup(backup))
	for range 15 {
		s.Now = s.Now.Add(time.Hour)
		s.settle(OfBackup(backup))
		s.end(batchv1.JobFailed, `{"message": "no room"}`)
		s.settle(OfBackup(backup))
	}
	assert.Equal(t, "no room", backup.Status.Message)
	assert.EqualValues(t, 1, backup.Status.LastSuccess.Number)
	assert.Len(t, backup.Status.Runs, keptRuns)
	assert.Len(t, s.Jobs, keptJobs)
	backup.Spec.Suspend, s.Now = true, s.Now.Add(time.Hour)
	s.settle(OfBackup(backup))
	assert.Equal(t, 16, s.started)
	assert.Nil(t, backup.Status.NextTime)
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for _, schedule := range []string{"nightly", "CRON_TZ=UTC", "TZ=Mars/Base 0 2 * * *", "0 0 30 2 *", "* * * * * *"} {
		s, backup := newStage(t), newBackup("b", schedule)
		s.settle(OfBackup(backup))
		assert.Contains(t, backup.Status.Message, "spec.schedule is not valid", schedule)
		assert.Zero(t, s.started)
	}
}

func TestOnlyAFailedRestoreIsRepeated(t *testing.T) {
	s, restore := newStage(t), newRestore("r")
	ask := func(value string) {
		restore.Annotations = map[string]string{v1alpha1.AnnotationRunAgain: value}
		s.settle(OfRestore(restore, nil))
	}
	ask("")
	s.end(batchv1.JobFailed, "")
	ask("")
	assert.Equal(t, 1, s.started)
	ask("1")
	s.end(batchv1.JobComplete, goodRun)
	restore.Generation++
	ask("2")
	assert.Equal(t, 2, s.started)
	assert.Equal(t, v1alpha1.OperationSucceeded, restore.Status.Phase)
}

func TestAnEditReplacesAJobOnlyBeforeItsDriverStarts(t *testing.T) {
	for phase, started := range map[corev1.PodPhase]int{corev1.PodPending: 2, corev1.PodRunning: 1} {
		s, backup := newStage(t), newBackup("b", "")
		s.settle(OfBackup(backup))
		s.run(phase, corev1.ContainerState{})
		backup.Generation++
		s.settle(OfBackup(backup))
		assert.Equal(t, started, s.started, phase)
	}
}

func TestAnEditDoesNotEndARunBetweenTwoAttempts(t *testing.T) {
	s, backup := newStage(t), newBackup("b", "")
	s.settle(OfBackup(backup))
	s.run(corev1.PodPending, corev1.ContainerState{}).Status.Failed = 1
	backup.Generation++
	assert.Empty(t, s.step(OfBackup(backup)).Delete)
}

func TestABackupHasItsLocationToItselfAndRestoresShareIt(t *testing.T) {
	s, waiting, elsewhere := newStage(t), newBackup("waiting", ""), newBackup("elsewhere", "")
	s.settle(OfRestore(newRestore("one"), nil))
	s.settle(OfRestore(newRestore("two"), nil))
	s.settle(OfBackup(waiting))
	assert.Equal(t, 2, s.started)
	assert.Contains(t, waiting.Status.Message, "is using claim://c")
	elsewhere.Spec.Storage.Path = "other"
	s.settle(OfBackup(elsewhere))
	assert.Equal(t, 3, s.started)
}

func TestNothingStartsWithoutItsClusterOrItsSource(t *testing.T) {
	s, restore, source := newStage(t), newRestore("r"), newBackup("b", "")
	restore.Spec.Storage, restore.Spec.Backup = nil, "b"
	s.settle(OfRestore(restore, nil))
	assert.Contains(t, restore.Status.Message, `no KuduBackup "b"`)
	s.settle(OfRestore(restore, source))
	assert.Contains(t, restore.Status.Message, "no good run yet")
	s.Cluster.Status.Conditions = nil
	s.settle(OfBackup(source))
	assert.Contains(t, source.Status.Message, "is not Available")
	assert.Zero(t, s.started)
}

func TestARunWhosePodIsGoneClaimsNoWriteAfterItsStart(t *testing.T) {
	s, backup, restore := newStage(t), newBackup("b", ""), newRestore("r")
	s.settle(OfBackup(backup))
	s.Now = noon.Add(5 * time.Hour)
	s.end(batchv1.JobComplete, goodRun)
	s.Pods = nil
	s.settle(OfBackup(backup))
	assert.Equal(t, noon, backup.Status.LastSuccess.CoveredUntil().UTC())
	assert.Equal(t, s.Now.UnixMilli(), *OfRestore(restore, backup).request.PointInTimeMs)
}

func TestAGoodRunIsRecordedEvenIfTheNextIsDueAndAStatusIsLost(t *testing.T) {
	s, backup := newStage(t), newBackup("b", "@hourly")
	s.settle(OfBackup(backup))
	s.Now = noon.Add(2 * time.Hour)
	s.end(batchv1.JobComplete, goodRun)
	s.step(OfBackup(backup.DeepCopy()))
	s.settle(OfBackup(backup))
	assert.NotNil(t, backup.Status.LastSuccess)
	assert.Equal(t, 2, s.started)
}

package backup

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func FuzzScheduleIsRefusedOrMovesForward(f *testing.F) {
	for _, text := range []string{"0 2 * * *", "@daily", "@every 1ns", "CRON_TZ=Europe/Paris 30 2 * 3 0", "TZ=UTC", "0 0 30 2 *", "0 0 29 2 *"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if schedule, err := parseSchedule(text); err == nil {
			now := time.Date(2030, 3, 31, 0, 59, 59, 5, time.UTC)
			require.True(t, schedule.Next(now).After(now))
		}
	})
}

func FuzzJobsResultDecidesNothingAndFitsIntoStatus(f *testing.F) {
	for _, message := range []string{`{"message":"Done","pointInTimeMs":1900000000000}`, `{"pointInTimeMs":9000000000000000000}`, `{"pointInTimeMs":"1"}`, "Traceback"} {
		f.Add(message, true)
		f.Add(message, false)
	}
	f.Fuzz(func(t *testing.T, message string, complete bool) {
		job := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}}}}
		if complete {
			job.Status.Conditions[0].Type = batchv1.JobComplete
		}
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Controller: new(true)}}}}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: ContainerName, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: message}}}}
		var run v1alpha1.SparkRun
		updateRun(&run, job, []corev1.Pod{pod}, time.Unix(0, 0))
		require.Equal(t, complete, run.State == v1alpha1.OperationSucceeded)

		stored, err := json.Marshal(run)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(stored, &run), "the API server would refuse every write of the status")
	})
}

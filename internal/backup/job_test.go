package backup

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func jobOf(t *testing.T, task *Task) (driver corev1.PodTemplateSpec, executor corev1.Pod, asked request) {
	t.Helper()
	master := corev1.PodSpec{
		Volumes:    []corev1.Volume{{Name: "kudu-kerberos"}, {Name: "kudu-tls"}},
		Containers: []corev1.Container{{Name: "kudu", VolumeMounts: []corev1.VolumeMount{{Name: "kudu-tls"}, {Name: "kudu-kerberos"}}}},
	}
	job, err := task.Job(task.newRun(1, noon), v1alpha1.Jobs{PodLabels: map[string]string{"mesh": "no"}}, master)
	require.NoError(t, err)
	driver = job.Spec.Template
	require.NoError(t, json.Unmarshal([]byte(driver.Annotations[filePrefix+"executor.json"]), &executor))
	require.NoError(t, json.Unmarshal([]byte(driver.Annotations[filePrefix+"request.json"]), &asked))
	return driver, executor, asked
}

func TestOnlyTheDriverGetsTheKeytabAndTheToken(t *testing.T) {
	backup := newBackup("b", "")
	driver, _, _ := jobOf(t, OfBackup(backup))
	assert.False(t, *driver.Spec.AutomountServiceAccountToken)
	backup.Spec.Spark = &v1alpha1.Spark{Executors: 2, ServiceAccountName: "spark"}
	driver, executor, _ := jobOf(t, OfBackup(backup))
	assert.True(t, *driver.Spec.AutomountServiceAccountToken)
	assert.False(t, *executor.Spec.AutomountServiceAccountToken)
	assert.Contains(t, driver.Spec.Volumes, corev1.Volume{Name: "kudu-kerberos"})
	assert.NotContains(t, driver.Spec.Volumes, corev1.Volume{Name: "kudu-tls"})
	assert.NotContains(t, executor.Spec.Volumes, corev1.Volume{Name: "kudu-kerberos"})
	assert.Equal(t, map[string]string{"mesh": "no"}, executor.Labels)
}

func TestS3WithoutASecretNeverFallsBackToTheNodesRole(t *testing.T) {
	backup := newBackup("b", "")
	backup.Spec.Storage = v1alpha1.BackupStorage{S3: &v1alpha1.S3{Bucket: "bucket"}, Path: "a/b"}
	_, _, asked := jobOf(t, OfBackup(backup))
	assert.Equal(t, "s3a://bucket/a/b", asked.Root)
	assert.Equal(t, "com.amazonaws.auth.WebIdentityTokenCredentialsProvider", asked.Conf["spark.hadoop.fs.s3a.aws.credentials.provider"])
	assert.Contains(t, asked.Conf["spark.jars"], "hadoop-aws")
}

func TestARestoreCannotWriteToTheClaim(t *testing.T) {
	driver, _, _ := jobOf(t, OfRestore(newRestore("r"), nil))
	assert.Contains(t, driver.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "backups", MountPath: claimFolder, ReadOnly: true})
}

func TestTheHeapFollowsTheMemory(t *testing.T) {
	backup := newBackup("b", "")
	memory := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("10Gi")}
	backup.Spec.Spark = &v1alpha1.Spark{Resources: &corev1.ResourceRequirements{Requests: memory}}
	_, _, asked := jobOf(t, OfBackup(backup))
	assert.Equal(t, "6144m", asked.Conf["spark.driver.memory"])
	backup.Spec.Spark.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")}}
	_, err := OfBackup(backup).Job(&v1alpha1.SparkRun{}, v1alpha1.Jobs{}, corev1.PodSpec{})
	assert.ErrorContains(t, err, "at least 1Gi")
}

func TestARestoreFindsTheUnfinishedTablesOfItsEarlierRuns(t *testing.T) {
	restore := &v1alpha1.KuduRestore{}
	restore.UID = "abc"
	assert.Equal(t, "ba7816bf8f01", OfRestore(restore, nil).request.ID)
}

//go:build e2e && full

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

const backupClaim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: backups},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`

func TestBackupsOnAClaimRestoreEveryRowAndOverwriteNothing(t *testing.T) {
	spark := sparkSpec(harness.SparkJars(t)[:1], "")
	t.Parallel()
	const odd = `--help $(HOME) impala::d.é*/"`
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(1))
	for _, table := range []string{"events", odd, "forgetful", "dropped"} {
		c.CreateTable(harness.Table{Name: table, Replicas: 1, Tablets: 2})
		upsert(t, c, table, 0, "first")
	}
	applyText(t, c, backupClaim)
	const storage = "storage: {claim: backups, path: kudu/demo}"
	backup := newSparkTask(t, c, "KuduBackup", "nightly", storage+", fullEvery: 999h, retention: {chains: 1}, spark: "+spark)
	first := backup.requireRun(1, opSucceeded, "4 in full")
	rowsAtFirst := rowsOf(t, c, "events")

	t.Log("A scheduled run is incremental, except for a table whose history is gone. That one's old chain expires.")
	upsert(t, c, "events", 100, "second")
	c.CLI("table", "delete", "dropped")
	backdate(t, filepath.Join(c.ClaimFolder("backups"), "kudu/demo/*-forgetful/*"), 8*24*time.Hour)
	backup.patch("schedule: '@every 15s'")
	backup.awaitMessage("Spark is running")
	backup.patch("suspend: true")
	second := backup.requireRun(2, opSucceeded, "1 in full, 2 incrementally. Expired backups deleted: 1")
	harness.Eventually(t, "the cluster to show the backup", func() error {
		if last := c.Get().Status.LastBackup; last == nil || last.Name != "nightly" || !last.PointInTime.Equal(second.PointInTime) {
			return fmt.Errorf("it shows %v", last)
		}
		return nil
	})
	rowsAtSecond := rowsOf(t, c, "events")
	require.NotEqual(t, rowsAtFirst, rowsAtSecond)
	upsert(t, c, "events", 0, "third")
	rowsAtThird := rowsOf(t, c, "events")

	t.Log("A restore refuses to overwrite, and runs again once it is mended.")
	restore := newSparkTask(t, c, "KuduRestore", "all", "backup: nightly")
	restore.requireRun(1, opFailed, "never overwrites")
	restore.patch("tableSuffix: _new")
	restore.requireRun(2, opSucceeded, "Restored")
	require.ElementsMatch(t, []string{"events", odd, "forgetful", "events_new", odd + "_new", "forgetful_new"}, tablesOf(c))
	require.Equal(t, rowsAtThird, rowsOf(t, c, "events"))
	require.Equal(t, rowsAtSecond, rowsOf(t, c, "events_new"))
	require.Equal(t, rowsAtFirst, rowsOf(t, c, odd+"_new"))
	require.Equal(t, rowsAtFirst, rowsOf(t, c, "forgetful_new"))

	t.Log("The backups outlive their KuduBackup, and serve an earlier time.")
	c.Kubectl("delete", "kudubackup", "nightly", "--cascade=foreground")
	newSparkTask(t, c, "KuduRestore", "earlier", fmt.Sprintf("%s, tables: [events, dropped], rename: {events: before}, pointInTime: %q, spark: %s",
		storage, first.PointInTime.UTC().Format(time.RFC3339), spark)).requireRun(1, opSucceeded, `Restored "before", "dropped"`)
	require.Equal(t, rowsAtFirst, rowsOf(t, c, "before"))
	require.Equal(t, rowsAtFirst, rowsOf(t, c, "dropped"))

	t.Log("A file that has gone missing fails the restore.")
	files, err := filepath.Glob(filepath.Join(c.ClaimFolder("backups"), "kudu/demo/*-events/*/part-*.parquet"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	require.NoError(t, os.Remove(files[0]))
	newSparkTask(t, c, "KuduRestore", "damaged", storage+", tables: [events], tableSuffix: _damaged, spark: "+spark).
		requireRun(1, opFailed, filepath.Base(files[0])+" was removed")
	require.NotContains(t, tablesOf(c), "events_damaged")
}

// backdate makes the one backup that matches look older than it is.
func backdate(t *testing.T, pattern string, age time.Duration) {
	folders, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.Len(t, folders, 1)
	earlier := fmt.Sprint(time.Now().Add(-age).UnixMilli())
	harness.Run(t, "sed", "-i", "s/"+filepath.Base(folders[0])+"/"+earlier+"/", filepath.Join(folders[0], ".kudu-metadata.json"))
	require.NoError(t, os.Remove(filepath.Join(folders[0], "..kudu-metadata.json.crc")))
	require.NoError(t, os.Rename(folders[0], filepath.Join(filepath.Dir(folders[0]), earlier)))
}

const executorRights = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: spark}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: spark}, rules: [{apiGroups: [""],
  resources: [pods, configmaps, services, persistentvolumeclaims], verbs: [get, list, watch, create, patch, delete, deletecollection]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: spark},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spark}, subjects: [{kind: ServiceAccount, name: spark}]}
`

func TestExecutorsBackUpAKerberizedClusterToS3AndAnotherClusterRestores(t *testing.T) {
	jars := harness.SparkJars(t)
	t.Parallel()
	const secretKey = "not-to-be-shown"
	endpoint := harness.StartS3(t, "kudu", "access", secretKey)
	realm := harness.NewKerberos(t, "demo-master-0", "demo-tserver-0", "other-master-0", "other-tserver-0")
	source := harness.NewCluster(t, realm.Option(), harness.Masters(1), harness.TServers(1))
	source.CreateTable(harness.Table{Name: "impala::db.events", Replicas: 1, Tablets: 2})
	upsert(t, source, "impala::db.events", 0, "first")
	source.Kubectl("create", "secret", "generic", "s3", "--from-literal=AWS_ACCESS_KEY_ID=access", "--from-literal=AWS_SECRET_ACCESS_KEY="+secretKey)
	applyText(t, source, executorRights)

	backup := newSparkTask(t, source, "KuduBackup", "once", fmt.Sprintf("storage: {s3: {bucket: kudu, endpoint: %q, credentialsSecret: s3}}, spark: %s",
		endpoint, sparkSpec(jars, "executors: 1, serviceAccountName: spark")))
	target := harness.CreateCluster(t, harness.Named("other"), realm.Option(), harness.Masters(1), harness.TServers(1))
	restore := newSparkTask(t, target, "KuduRestore", "copy", "backup: once, removeImpalaPrefix: true, newDatabaseName: copy, spark: "+sparkSpec(jars, ""))
	run := backup.requireRun(1, opSucceeded, "1 in full")
	require.Contains(t, source.Kubectl("get", "events", "--field-selector=reason=Started"), "-exec-1")
	restore.requireRun(1, opSucceeded, `Restored "copy.events"`)
	require.Equal(t, rowsOf(t, source, "impala::db.events"), rowsOf(t, target, "copy.events"))
	require.NotContains(t, source.Kubectl("logs", "job/"+run.Job)+source.Kubectl("get", "jobs,configmaps,kudubackups,events", "--output=yaml"), secretKey)
	harness.Eventually(t, "the executor to go", func() error {
		if pods := source.Kubectl("get", "pods", "--selector=spark-role=executor", "--output=name"); pods != "" {
			return errors.New(pods)
		}
		return nil
	})
}

func TestABackupThatCannotRunSaysWhyAndTakesTheMendedSpec(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(1))
	backup := newSparkTask(t, c, "KuduBackup", "nightly", "storage: {claim: missing}, schedule: nightly")
	backup.awaitMessage("spec.schedule is not valid")
	backup.patch("schedule: '@daily', spark: {podSecurityContext: {seccompProfile: {type: Unconfined}}}")
	require.Empty(t, backup.awaitMessage("exceed the baseline Pod Security level").Runs)
	backup.patch("spark: null")
	backup.awaitMessage(`persistentvolumeclaim "missing" not found`)
	backup.patch("storage: {claim: absent}")
	require.Len(t, backup.awaitMessage(`persistentvolumeclaim "absent" not found`).Runs, 2)
	require.Nil(t, c.Get().Status.LastBackup)
}

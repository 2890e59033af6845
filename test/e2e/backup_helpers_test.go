//go:build e2e && full

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// sparkSpec is the value of spark in the sandbox. Java's optimizing compiler is wasted on such short jobs.
// The sandbox's etcd is too old for the kind of watch that Spark asks for, so Spark polls.
func sparkSpec(jars []string, more string) string {
	const java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
	return fmt.Sprintf(`{image: "localhost/spark:3.5.7", jars: ["%s"], tasks: 1, resources: {requests: {cpu: 10m, memory: 64Mi}},
  conf: {spark.driver.extraJavaOptions: %q, spark.executor.extraJavaOptions: %[2]q,
  spark.kubernetes.executor.enableApiWatcher: "false"}, %s}`, strings.Join(jars, `", "`), java, more)
}

func applyText(t *testing.T, c *harness.Cluster, manifest string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "manifest.yaml")
	require.NoError(t, os.WriteFile(file, []byte(manifest), 0o600))
	c.Kubectl("apply", "--filename", file)
}

// sparkTask is a KuduBackup or a KuduRestore.
type sparkTask struct {
	t          *testing.T
	c          *harness.Cluster
	kind, name string
}

func newSparkTask(t *testing.T, c *harness.Cluster, kind, name, spec string) sparkTask {
	t.Helper()
	applyText(t, c, fmt.Sprintf("apiVersion: kuduoperator.io/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {cluster: %s, %s}", kind, name, c.Name, spec))
	return sparkTask{t, c, kind, name}
}

func (s sparkTask) patch(spec string) {
	s.t.Helper()
	s.c.Kubectl("patch", s.kind, s.name, "--type=merge", "--patch", "spec: {"+spec+"}")
}

func (s sparkTask) await(what string, holds func(v1alpha1.SparkStatus) bool) v1alpha1.SparkStatus {
	s.t.Helper()
	var status v1alpha1.SparkStatus
	harness.Eventually(s.t, what, func() error {
		if s.kind == "KuduBackup" {
			var backup v1alpha1.KuduBackup
			s.c.Read(s.name, &backup)
			status = backup.Status.SparkStatus
		} else {
			var restore v1alpha1.KuduRestore
			s.c.Read(s.name, &restore)
			status = restore.Status
		}
		if !holds(status) {
			text, _ := json.Marshal(status)
			return fmt.Errorf("the status is %s", text)
		}
		return nil
	})
	return status
}

func (s sparkTask) awaitMessage(part string) v1alpha1.SparkStatus {
	s.t.Helper()
	return s.await(part, func(status v1alpha1.SparkStatus) bool { return strings.Contains(status.Message, part) })
}

// requireRun waits for the end of a run, and requires its outcome.
func (s sparkTask) requireRun(number int32, state v1alpha1.OperationPhase, message string) v1alpha1.SparkRun {
	s.t.Helper()
	ended := func(run v1alpha1.SparkRun) bool { return run.Number == number && run.EndTime != nil }
	runs := s.await("the run to end", func(status v1alpha1.SparkStatus) bool { return slices.ContainsFunc(status.Runs, ended) }).Runs
	run := runs[slices.IndexFunc(runs, ended)]
	if run.State != state || !strings.Contains(run.Message, message) {
		s.t.Fatalf("wanted %s with %q, and got %+v\n%s", state, message, run, s.c.Kubectl("logs", "job/"+run.Job, "--tail=80"))
	}
	s.t.Logf("%s: %s", run.Job, run.Message)
	return run
}

// upsert writes the keys from first on.
func upsert(t *testing.T, c *harness.Cluster, table string, first int, value string) {
	t.Helper()
	c.CLI("perf", "loadgen", "--table_name="+table, "--num_threads=1", "--num_rows_per_thread=200", "--use_upsert",
		fmt.Sprint("--seq_start=", first), "--string_fixed="+value)
}

// rowsOf returns a table's rows as Kudu's CLI shows them. The two hyphens let its name start with one.
func rowsOf(t *testing.T, c *harness.Cluster, table string) []string {
	t.Helper()
	lines := strings.Split(harness.Run(t, "kudu", "--show_values", "--", "table", "scan", c.MasterAddresses(), table), "\n")
	rows := slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "(") })
	require.NotEmpty(t, rows)
	slices.Sort(rows)
	return rows
}

func tablesOf(c *harness.Cluster) []string {
	return strings.Split(strings.TrimSpace(c.CLI("table", "list")), "\n")
}

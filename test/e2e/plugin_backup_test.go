//go:build e2e && full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestPluginBacksUpAndRestoresWithProgress(t *testing.T) {
	spark := "--set=spark.image=localhost/spark:3.5.7,spark.tasks=1,spark.resources.requests.cpu=10m,spark.resources.requests.memory=64Mi,spark.jars[0]=" +
		harness.SparkJars(t)[0] + `,spark.conf.spark\.driver\.extraJavaOptions=-XX:TieredStopAtLevel=1` +
		// So that a restore has a task for each file.
		`,spark.conf.spark\.sql\.files\.maxPartitionBytes=1m`
	t.Parallel()
	const scanLatency, writeLatency = "scanner_inject_latency_on_each_batch_ms", "tablet_inject_latency_on_apply_write_op_ms"
	// URL-encoded, it has the 222 bytes that a claim has room for.
	longest := "表=" + strings.Repeat("a", 210)
	c := harness.NewCluster(t, small()...)
	for _, table := range []string{longest, longest + "d"} {
		c.CreateTable(harness.Table{Name: table, Replicas: 1, Tablets: 3})
	}
	upsert(t, c, longest, 0, "first")
	applyText(t, c, backupClaim)

	injectLatency(t, c, scanLatency, 3000)
	first := c.TryPlugin("backup", "demo", "--claim=backups", "--name=mine", "--wait", spark)
	injectLatency(t, c, scanLatency, 0)
	assert.Equal(t, 1, first.Code)
	assert.Contains(t, first.Err, `Backed up 1 of 2 tables, but not "`+longest+`d": its name has 223 bytes when URL-encoded`)
	assert.Regexp(t, `█+░+ [12]/3 tablets, 0/1 tables, about \w+ to go`, first.Err)
	assert.Equal(t, "1", c.Kubectl("get", "jobs", "--output=jsonpath={.items[*].status.failed}"), "no other attempt would help")

	c.CLI("table", "rename_table", longest+"d", "short")
	upsert(t, c, longest, 100, "second")
	assert.Contains(t, c.Plugin("backup", "demo", "--again=mine", "--wait"), "1 in full, 1 incrementally")

	injectLatency(t, c, writeLatency, 2000)
	restore := c.PluginInTerminal("restore", "demo", "--backup=mine", "--table="+longest, "--rename="+strings.ReplaceAll(longest, "=", `\=`)+`=x\=y`, "--wait")
	require.Zero(t, restore.End(), restore.Shown())
	assert.Regexp(t, `█+░+ 0/1 tables, [\d.]+ \w+ left, about \w+ to go`, restore.Shown())
	assert.Equal(t, rowsOf(t, c, longest), rowsOf(t, c, "x=y"))

	t.Log("Kudu allows a name 256 bytes, and a table that is being restored needs a longer one.")
	tooLong := c.TryPlugin("restore", "demo", "--backup=mine", "--set=newDatabaseName="+strings.Repeat("d", 30), "--wait")
	assert.Equal(t, 1, tooLong.Code)
	assert.Contains(t, tooLong.Err, "Raise the flag max_identifier_length")
	assert.ElementsMatch(t, []string{longest, "short", "x=y"}, tablesOf(c))
}

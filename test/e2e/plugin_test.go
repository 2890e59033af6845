//go:build e2e && full

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

// changeFile writes a manifest with only a change in it, which kubectl apply merges into a cluster that it did not create.
func changeFile(t *testing.T, spec string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "change.yaml")
	require.NoError(t, os.WriteFile(path, []byte("apiVersion: kuduoperator.io/v1alpha1\nkind: KuduCluster\nmetadata: {name: demo}\nspec: "+spec), 0o600))
	return path
}

func waitShown(t *testing.T, terminal *harness.Terminal, pattern string) string {
	t.Helper()
	find := regexp.MustCompile(pattern).FindString
	harness.Eventually(t, "the terminal to show "+pattern, func() error {
		if find(terminal.Shown()) == "" {
			return fmt.Errorf("it shows %q", terminal.Shown())
		}
		return nil
	})
	return find(terminal.Shown())
}

func TestPluginPredictsAndCarriesOutChanges(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`{tserver: {zonesFromNodes: false}, rebalance: {maxMovesPerServer: 1}}`))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 12})
	c.Kubectl("create", "rolebinding", "editor", "--clusterrole=edit", "--user=editor")

	assert.Equal(t, c.Namespace+"/demo: no change\n", c.Plugin("diff", "-f", changeFile(t, `{tserver: {replicas: 3}}`)))
	for spec, want := range map[string]string{
		`{tserver: {replicas: 2}}`:                       `table "events" has 3 replicas`,
		`{clusterDomain: example.com}`:                   "clusterDomain cannot be changed",
		`{image: {tag: 1.17.1}}`:                         "would go back",
		`{flags: {fs_wal_dir: /x}}`:                      "fs_wal_dir",
		`{tserver: {storage: {size: 500Mi}}}`:            "cannot shrink",
		`{tserver: {podLabels: {"not a label": value}}}`: "not a label",
	} {
		refused := c.TryPlugin("diff", "-f", changeFile(t, spec))
		assert.Equal(t, 1, refused.Code)
		assert.Regexp(t, "Refused .*"+want, refused.Out)
	}
	assert.Contains(t, c.Plugin("diff", "-f", changeFile(t, `{image: {tag: 1.18.2}}`)), "demo-master-0, demo-tserver-0, demo-tserver-1, demo-tserver-2, because its image changed")

	change := changeFile(t, `{master: {podAnnotations: {a: b}}, tserver: {replicas: 4, flags: {flush_threshold_mb: 512}}}`)
	said := c.Plugin("diff", "-f", change, "--as=editor")
	assert.Regexp(t, `Restarts +demo-master-0, because its pod template changed\n`, said)
	assert.Regexp(t, `Sets live --flush_threshold_mb=512 on demo-tserver-0, demo-tserver-1, demo-tserver-2\n`, said)
	assert.Regexp(t, `Moves +9 replicas`, said)
	assert.EqualValues(t, 1, c.Get().Generation, "diff must change nothing")
	c.Kubectl("apply", "-f", change)
	c.WaitReady()
	assert.Equal(t, map[string]int{"demo-master-0": 2, "demo-tserver-0": 1, "demo-tserver-1": 1, "demo-tserver-2": 1, "demo-tserver-3": 1}, podsMade(c))
	assert.Equal(t, 9, c.Ksck().ReplicasByPod()["demo-tserver-3"])

	status := c.Plugin("status")
	assert.Regexp(t, `demo-tserver-3 +Running +\S* +█{8} 9 `, status)
	assert.NotContains(t, status, "\x1b")
	watch := c.PluginInTerminal("status", "demo", "--watch")
	waitShown(t, watch, "\x1b\\[32mReady\x1b\\[0m")
	scale := c.PluginInTerminal("scale", "demo", "--tservers=3", "--wait")
	waitShown(t, watch, "├─ .*MoveReplicasOff")
	assert.Contains(t, c.Plugin("status"), "└─ Pending EvenOutLeaders")
	require.Zero(t, scale.End(), scale.Shown())
	assert.Regexp(t, "\r\x1b\\[K[█░]{16} \\d+/\\d+", scale.Shown())
	watch.Type("\x03")
	assert.Equal(t, 130, watch.End())
	requireEvenOver(t, c, 3)

	assert.Equal(t, 2, c.TryPlugin("replace", "demo", "demo-tserver-0").Code, "nobody was there to ask")
	declined := c.PluginInTerminal("replace", "demo", "demo-tserver-0")
	waitShown(t, declined, `Go ahead\?`)
	declined.Type("\n")
	assert.Equal(t, 1, declined.End())
	require.Empty(t, c.Kubectl("get", "kuduop", "--output=name"))
	assert.Contains(t, c.Plugin("replace", "demo", "demo-tserver-0", "--yes", "--wait"), "demo-tserver-0 has new disks")
	writer.RequireEveryAcknowledgedRow()
}

func TestPluginLooksIntoAKerberizedCluster(t *testing.T) {
	t.Parallel()
	const password, inSecret = "hunter2-in-the-spec", "hunter2-in-a-secret"
	realm := harness.NewKerberos(t, "demo-master-0", "demo-tserver-0")
	c := harness.NewCluster(t, small(realm.Option(), harness.Spec(`tserver: {extraEnv: [{name: ANY, value: `+password+`}]}`))...)
	c.CreateTable(harness.Table{Name: "red\x1b[31m", Replicas: 1, Tablets: 2})

	assert.Contains(t, c.Plugin("cli", "--", "table", "list"), "red\x1b[31m", "a pipe gets the bytes")
	list := c.PluginInTerminal("cli", "demo", "--", "table", "list")
	require.Zero(t, list.End())
	assert.Contains(t, list.Shown(), `red\u001b[31m`)
	assert.Contains(t, c.Plugin("cli", "--", "tserver", "status", c.Host("demo-tserver-0")), "permanent_uuid")
	assert.Contains(t, c.TryPlugin("cli", "--", "tserver", "state", "enter_maintenance", "nobody").Err, "nobody")
	assert.Equal(t, 1, c.TryPlugin("cli", "--", "table", "describe", "missing").Code)
	assert.Contains(t, c.Plugin("diff", "-f", changeFile(t, `{flags: {flush_threshold_mb: 512}}`)), "Sets live --flush_threshold_mb=512 on demo-master-0, demo-tserver-0")
	assert.Contains(t, c.Plugin("check", "demo", "--wait"), "no fault in 1 tables")
	assert.Contains(t, c.Plugin("rebalance", "demo", "--wait"), "are even")

	c.Kubectl("create", "secret", "generic", "own", "--from-literal=key="+inSecret)
	c.Ask("leaks", `{type: Job, job: {command: [bash, -c, 'kudu master status "$KUDU_MASTERS" >/dev/null && printf "in %s \033[2J" "$KEY" >/dev/termination-log; exit 1'],
		env: [{name: KEY, valueFrom: {secretKeyRef: {name: own, key: key}}}]}}`)
	c.WaitForOperation("leaks", opFailed, "in "+inSecret)
	status := c.PluginInTerminal("status")
	require.Zero(t, status.End())
	assert.Contains(t, status.Shown(), `\u001b[2J`)

	report := func(parts ...string) {
		folder := t.TempDir()
		c.Plugin("diagnostics", "--file", folder+"/report.tar.gz")
		all := harness.Run(t, "tar", "--extract", "--to-stdout", "--file", folder+"/report.tar.gz") + harness.Run(t, "tar", "--list", "--file", folder+"/report.tar.gz")
		keytab := c.Kubectl("get", "secret", string(c.Get().Spec.Security.Kerberos.KeytabSecretName), "--output=jsonpath={.data.keytab}")
		for _, secret := range []string{password, inSecret, keytab} {
			require.Zero(t, strings.Count(all, secret), "the report holds %s", secret)
		}
		for _, part := range append(parts, "objects/kuducluster/demo.json", "release/manifest.json", "events.txt", "objects/kuduoperation/leaks.json") {
			assert.NotZero(t, strings.Count(all, part), "the report lacks %s", part)
		}
	}
	report("logs/demo-tserver-0/kudu.log", "Tablet Server Summary")
	c.Plugin("hibernate", "demo", "--wait")
	require.Empty(t, c.Pods())
	report("no pod of demo runs")
}

func TestPluginCreatesPausesAndWaits(t *testing.T) {
	t.Parallel()
	c := harness.InNewNamespace(t)
	assert.Contains(t, c.TryPlugin("status").Err, "has no KuduCluster")
	assert.Equal(t, 1, c.TryPlugin("create", "demo", "--set", "flags.fs_wal_dir=/x").Code)
	c.Plugin("create", "demo", "--masters=1", "--tservers=1", "--image=localhost/kudu:1.18.1", "--storage=1Gi", "--wait", "--set",
		"clock.source=unsynchronized,master.storage.size=1Gi,flags.log_segment_size_mb=1,master.resources.requests.cpu=10m,tserver.resources.requests.cpu=10m,"+
			"master.resources.limits.memory=1Gi,tserver.resources.limits.memory=1Gi,master.resources.requests.memory=64Mi,tserver.resources.requests.memory=64Mi")
	c.RequireKsckClean()
	assert.Regexp(t, "^demo-master-0\ndemo-tserver-0\n", harness.Run(t, harness.PluginPath(t), "__complete", "restart", "-n", c.Namespace, "demo", ""))

	runs := c.PodRuns()
	c.Plugin("pause", "demo", "--wait")
	waited := c.TryPlugin("restart", "demo", "--name=later", "--timeout=3s")
	assert.Equal(t, 3, waited.Code)
	c.WaitForOperation("later", opPending, "paused")
	c.Plugin("cancel", "later", "--wait")
	c.Plugin("resume", "demo", "--wait")
	c.RequireNoRestartSince(runs)

	var restarted struct{ Status struct{ Phase string } }
	require.NoError(t, json.Unmarshal([]byte(c.Plugin("restart", "demo", "--role=tserver", "--wait", "-o", "json")), &restarted))
	assert.Equal(t, "Succeeded", restarted.Status.Phase)
	assert.NotEqual(t, runs["demo-tserver-0"], c.PodRuns()["demo-tserver-0"])
	assert.Equal(t, runs["demo-master-0"], c.PodRuns()["demo-master-0"])
	assert.Contains(t, c.Plugin("restart", "demo", "--wait"), "Restarted 2 servers")
	assert.Equal(t, map[string]int{"demo-master-0": 2, "demo-tserver-0": 3}, podsMade(c))

	c.CreateTable(harness.Table{Name: "events", Replicas: 1, Tablets: 2})
	change, report := changeFile(t, `{tserver: {replicas: 2}}`), filepath.Join(t.TempDir(), "report.tar.gz")
	onLaptop(t, func(t *testing.T) {
		for want, args := range map[string][]string{
			"kind: KuduCluster": {"status", "-o", "yaml"},
			`Moves +1 replica`:  {"diff", "-f", change},
			"events":            {"cli", "--", "table", "list"},
			"report.tar.gz":     {"diagnostics", "--file", report},
			"demo":              {"verify", "-f", change},
			"grows the claims":  {"params", "storage.size"},
		} {
			outcome := c.TryPlugin(args...)
			assert.Zero(t, outcome.Code, args)
			assert.Regexp(t, want, outcome.Out)
		}
		assert.Contains(t, harness.Run(t, "tar", "--extract", "--to-stdout", "--file", report), "Tablet Server Summary")
		ui := c.PluginInTerminal("ui", "--browser=false")
		assert.Contains(t, browse(t, waitShown(t, ui, `http://127.0.0.1:\d+/`)+"masters"), "LEADER")
		ui.Type("\x03")
		assert.Zero(t, ui.End())
	})

	assert.Contains(t, c.Plugin("restore", "demo", "--backup=nightly", "--rename=a=b", "--at=2030-01-31T02:00:00Z", "--dry-run"), "a: b")
	refused := c.TryPlugin("backup", "demo", "--claim=backups", "--schedule=never", "--wait")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Err, "spec.schedule is not valid")
}

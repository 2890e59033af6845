//go:build e2e && full

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func monitoringFile(t *testing.T, name string) []byte {
	text, err := os.ReadFile(harness.RepoPath("config/monitoring/" + name))
	require.NoError(t, err)
	return text
}

func alertRules(t *testing.T) (all monitoringv1.PrometheusRuleSpec) {
	for _, file := range []string{"operator_alerts.yaml", "server_alerts.yaml"} {
		var rule monitoringv1.PrometheusRule
		require.NoError(t, yaml.UnmarshalStrict(monitoringFile(t, file), &rule))
		all.Groups = append(all.Groups, rule.Spec.Groups...)
	}
	return all
}

func TestAlertRulesPassPromtool(t *testing.T) {
	t.Parallel()
	folder, cases := t.TempDir(), monitoringFile(t, "alerts_test.yaml")
	for _, group := range alertRules(t).Groups {
		for _, rule := range group.Rules {
			require.Contains(t, string(cases), fmt.Sprintf("alertname=%q", rule.Alert), "every alert needs a case")
		}
	}
	rules, err := yaml.Marshal(alertRules(t))
	require.NoError(t, errors.Join(err, os.WriteFile(filepath.Join(folder, "rules.yaml"), rules, 0o600), os.WriteFile(filepath.Join(folder, "cases.yaml"), cases, 0o600)))
	harness.Promtool(t, "test", "rules", filepath.Join(folder, "cases.yaml"))
}

// podMonitorCRD stands in for the Prometheus Operator's. Its Go types judge the object instead.
const podMonitorCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: podmonitors.monitoring.coreos.com},
  spec: {group: monitoring.coreos.com, scope: Namespaced, names: {kind: PodMonitor, plural: podmonitors}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func TestPrometheusFindsEverySeriesThatTheDashboardAndTheAlertsUse(t *testing.T) {
	t.Parallel()
	c := harness.CreateCluster(t, harness.Masters(1), harness.TServers(1), harness.Spec(`
monitoring: {podMonitor: true, interval: 5s}
rebalance: {enabled: false}
# So that a scrape sees the moves.
flags: {tablet_copy_download_file_inject_latency_ms: 4000}`))
	harness.Eventually(t, "the missing CRD to be named while Kudu serves", func() error {
		conditions := c.Kubectl("get", "kudu", c.Name, `--output=jsonpath={range .status.conditions[?(@.status=="True")]}{.type} {.reason} {.message}{"\n"}{end}`)
		if !strings.Contains(conditions, "Available") || !strings.Contains(conditions, "MissingAPI") || !strings.Contains(conditions, "PodMonitor") {
			return errors.New(conditions)
		}
		return nil
	})
	applyText(t, c, podMonitorCRD)
	t.Cleanup(func() { c.Kubectl("delete", "crd", "podmonitors.monitoring.coreos.com") })
	c.Kubectl("wait", "--for=condition=Established", "crd/podmonitors.monitoring.coreos.com")
	c.WaitReady()
	c.CreateTable(harness.Table{Name: "events", Replicas: 1, Tablets: 6})
	c.Scale(2)
	c.WaitReady()
	prometheus := startPrometheus(t, c)

	// What only some states have: an imbalance, moves, traffic, a backup and sleep.
	seen := func(query string) {
		t.Helper()
		harness.Eventually(t, "series", func() error {
			series, err := prometheus.Series(query)
			if err == nil && len(series) == 0 {
				err = fmt.Errorf("nothing matches %s", query)
			}
			return err
		})
	}
	own := fmt.Sprintf("namespace=%q", c.Namespace)
	upsert(t, c, "events", 0, "value")
	rowsOf(t, c, "events")
	seen(`kudu_cluster_condition{reason="Uneven", ` + own + `}`)
	seen(`count(up{` + own + `} == 1) == 3`)
	recordGoodBackup(t, c)
	c.Ask("even", "{type: Rebalance}")
	c.WaitForOperation("even", v1alpha1.OperationSucceeded, "")
	seen(`kudu_cluster_last_backup_timestamp_seconds{` + own + `}`)
	for _, query := range dashboardQueries(t, c) {
		seen(query)
	}
	c.Patch("hibernated: true")
	seen(`kudu_cluster_condition{reason="Hibernated", ` + own + `}`)

	for _, query := range alertQueries(t) {
		for _, selector := range selectors.FindAllString(groupings.ReplaceAllString(query, ""), -1) {
			seen(selector)
		}
		firing, err := prometheus.Now(query)
		require.NoError(t, err)
		for _, labels := range firing {
			// This Prometheus still tries the pods that have gone.
			require.False(t, labels["namespace"] == c.Namespace && labels["pod"] == "", "a sleeping cluster would alert: %s", query)
		}
	}
	swamp, err := prometheus.Series(`{__name__=~"kudu_(tablet|table)_.*"}`)
	require.NoError(t, err)
	require.Empty(t, swamp)
	seen(`scrape_samples_scraped > 2 * scrape_samples_post_metric_relabeling`)
}

var (
	selectors = regexp.MustCompile(`\w*\{[^}]*\}|kudu_\w+`)
	groupings = regexp.MustCompile(`(by|on) \([^)]*\)`)
	variable  = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)
)

func startPrometheus(t *testing.T, c *harness.Cluster) *harness.Prometheus {
	var pods monitoringv1.PodMonitor
	var operator monitoringv1.ServiceMonitor
	require.NoError(t, yaml.UnmarshalStrict([]byte(c.Kubectl("get", "podmonitor", c.Name+"-kudu", "--output=yaml")), &pods))
	require.NoError(t, yaml.UnmarshalStrict(monitoringFile(t, "service_monitor.yaml"), &operator))
	operator.Namespace = harness.OperatorNamespace
	c.Kubectl("create", "serviceaccount", "prometheus")
	c.Kubectl("create", "clusterrolebinding", c.Namespace, "--clusterrole=kudu-operator-metrics-reader", "--serviceaccount="+c.Namespace+":prometheus")
	t.Cleanup(func() { c.Kubectl("delete", "clusterrolebinding", c.Namespace) })
	token := strings.TrimSpace(c.Kubectl("create", "token", "prometheus"))
	return harness.StartPrometheus(t, harness.PodMonitorJob(t, pods), harness.ServiceMonitorJob(t, operator, token))
}

// recordGoodBackup writes a run into a KuduBackup's status, so that this test needs no Spark.
func recordGoodBackup(t *testing.T, c *harness.Cluster) {
	backup := newSparkTask(t, c, "KuduBackup", "nightly", "storage: {claim: c}, schedule: '@every 24h', suspend: true")
	backup.awaitMessage("suspend")
	now := time.Now().UTC().Format(time.RFC3339)
	c.Kubectl("patch", "kudubackup", "nightly", "--subresource=status", "--type=merge", "--patch", fmt.Sprintf(
		"status: {runs: [{number: 1, job: j, location: 'claim://c', generation: 1, state: %s, startTime: %q, pointInTime: %[2]q}]}", v1alpha1.OperationSucceeded, now))
	backup.patch("suspend: false")
}

func alertQueries(t *testing.T) (queries []string) {
	for _, group := range alertRules(t).Groups {
		for _, rule := range group.Rules {
			queries = append(queries, rule.Expr.String())
		}
	}
	return queries
}

func dashboardQueries(t *testing.T, c *harness.Cluster) (queries []string) {
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, yaml.Unmarshal(monitoringFile(t, "dashboard.json"), &dashboard))
	fill := strings.NewReplacer("$namespace", c.Namespace, "$cluster", c.Name, "$__rate_interval", "1m").Replace
	for _, v := range dashboard.Templating.List {
		if parts := variable.FindStringSubmatch(v.Query); parts != nil {
			queries = append(queries, fill(fmt.Sprintf(`%s, %s!=""}`, strings.TrimSuffix(parts[1], "}"), parts[2])))
		}
	}
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		for _, target := range panel.Targets {
			queries = append(queries, fill(target.Expr))
		}
	}
	require.Greater(t, len(queries), len(dashboard.Panels))
	return queries
}

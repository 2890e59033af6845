//go:build e2e && full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestChangedConfigMapRestartsEachPodOnceAndWaitsForScansButNotForEver(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	harness.Run(t, "kubectl", "create", "configmap", "settings", "--from-literal=file=one", "--namespace", namespace)
	// Kudu itself would end a scan that is idle for a minute. The kubelet never refreshes a subPath.
	c := harness.NewCluster(t, harness.InNamespace(namespace), harness.Masters(1), harness.Spec(`tserver: {flags: {scanner_ttl_ms: 3600000},
  extraVolumes: [{name: settings, configMap: {name: settings}}], extraVolumeMounts: [{name: settings, mountPath: /etc/setting, subPath: file}]}`))
	c.CreateTable(harness.Table{Name: "large", Replicas: 3, Tablets: 2})
	c.CLI("perf", "loadgen", "--table_name=large", "--num_threads=1", "--num_rows_per_thread=20000")
	writer := c.StartWriter()
	finishSlowScan, finishAbandonedScan := c.OpenScan(leadFrom(t, c, "demo-tserver-2", "large")), c.OpenScan(leadFrom(t, c, "demo-tserver-1", "large"))
	replaced := watchReplacements(t, c)

	c.Kubectl("patch", "configmap/settings", "--patch", `{"data": {"file": "two"}}`)
	c.WaitForStatus("the restart to wait for the scan", func(status v1alpha1.KuduClusterStatus) bool {
		return status.Plan != nil && strings.Contains(status.Plan.CurrentStep().Message, "scans and 0 leaders to leave demo-tserver-2")
	})
	for range 12 {
		writer.WaitForMoreRows()
	}
	require.Nil(t, c.Pods()["demo-tserver-2"].DeletionTimestamp)
	require.NoError(t, finishSlowScan())

	c.WaitReady()
	require.ErrorContains(t, finishAbandonedScan(), "not found", "it was open until its server stopped")
	require.Equal(t, []string{"demo-tserver-2", "demo-tserver-1", "demo-tserver-0"}, replaced())
	for _, pod := range replaced() {
		require.Equal(t, "two", c.Kubectl("exec", pod, "--", "cat", "/etc/setting"))
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

//go:build e2e && full

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestJobsEndAndServersRunWithInjectedSidecars(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	native := harness.InjectSidecars(t, namespace)
	c := harness.CreateCluster(t, small(harness.InNamespace(namespace), harness.Named("managed"), harness.Spec(`rebalance: {engine: kudu}`))...)
	alone := harness.NewChart(t, harness.Helm3, small(harness.InNamespace(namespace))...)

	require.NoError(t, alone.Release("install"))
	require.NoError(t, alone.Release("upgrade"))
	require.Equal(t, []string{"settle"}, native(), "an upgrade that removes nothing has nothing to prepare")
	_, err := alone.Helm("rollback", "2", "--wait")
	require.NoError(t, err)
	requireHelmTestPasses(t, alone)

	c.WaitReady()
	c.CreateTable(harness.Table{Name: "events", Tablets: 4})
	runs := c.PodRuns()
	c.Scale(2)
	c.WaitReady()
	requireEvenOver(t, c, 2)
	c.Ask("check", `type: Check`)
	c.WaitForOperation("check", opSucceeded, "no fault in 1 tables")
	c.RequireNoRestartSince(runs)
	require.Equal(t, "proxy", c.Pods()["managed-tserver-0"].Spec.Containers[0].Name)
	require.Equal(t, []string{"operation", "prepare", "rebalancer", "settle", "test"}, native())

	ports := strings.Fields(c.Kubectl("get", "services", `--output=jsonpath={range ..ports[*]}{.name}={.appProtocol} {end}`))
	slices.Sort(ports)
	require.Equal(t, []string{"rpc=tcp", "web=http"}, slices.Compact(ports))
}

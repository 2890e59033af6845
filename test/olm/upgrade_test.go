//go:build e2e

package olm

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

// It watches all namespaces, so it runs alone.
func TestInstallScaleUpgradeAndUninstallKeepEveryRowAndPod(t *testing.T) {
	operator := install(t, harness.NewNamespace(t), older)
	c := harness.NewCluster(t, defaultImage, harness.Masters(1), harness.TServers(4))
	imageOf := func(pod string) string { return c.Pods()[pod].Spec.Containers[0].Image }
	require.Equal(t, "localhost/kudu:1.18.1", imageOf("demo-tserver-0"))
	writer := c.StartWriter()
	c.Scale(3)
	version := c.WaitReady().Version
	original := c.PodRuns()

	operator.upgrade(newer)
	require.Contains(t, operator.operatorImages()[0], registry+"/kudu-operator@sha256:")
	// The new operator maps the tag to a digest, which only a new pod gets.
	c.Scale(4)
	require.Equal(t, version, c.WaitReady().Version)
	require.Contains(t, imageOf("demo-tserver-3"), registry+"/kudu@sha256:")
	require.Contains(t, operator.kubectl("get", "clusterserviceversions", "--output", "jsonpath={.items[*].spec.relatedImages}"), imageOf("demo-tserver-3"))
	require.Positive(t, c.Ksck().ReplicasByPod()["demo-tserver-3"])

	operator.uninstall()
	require.Nil(t, c.Get().DeletionTimestamp)
	writer.WaitForMoreRows()
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	c.RequireNoRestartSince(original)
}

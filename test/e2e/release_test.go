//go:build e2e && full

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"kuduoperator.io/kudu-operator/test/harness"
)

func releases(t *testing.T, namespace string) *storage.Storage {
	t.Helper()
	return storage.Init(driver.NewSecrets(kubernetes.NewForConfigOrDie(config.GetConfigOrDie()).CoreV1().Secrets(namespace)))
}

func lastRelease(t *testing.T, c *harness.Cluster) *helmrelease.Release {
	t.Helper()
	release, err := releases(t, c.Namespace).Last(c.Name)
	require.NoError(t, err)
	return release
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	original, masters := c.PodRuns(), c.MasterAddresses()

	c.Kubectl("delete", "service/demo-master-ui", "poddisruptionbudget/demo-tserver")
	c.Kubectl("patch", "configmap/demo-connection", "--patch", `{"data": {"masterAddresses": "elsewhere"}}`)
	c.Kubectl("wait", "--for=create", "--timeout=5m", "service/demo-master-ui")
	c.Kubectl("wait", "--for=create", "--timeout=5m", "poddisruptionbudget/demo-tserver")
	waitUntil(t, "the ConfigMap to be repaired", func() bool { return c.MasterAddresses() == masters })

	// Helm must still take the re-created objects for its own.
	c.Patch(`commonAnnotations: {team: analytics}`)
	status, err := json.Marshal(c.WaitReady())
	require.NoError(t, err)
	require.NotContains(t, string(status), "apiVersion", "the manifest is in status")
	var service corev1.Service
	c.Read("demo-master-ui", &service)
	require.Equal(t, "analytics", service.Annotations["team"])
	c.RequireNoRestartSince(original)
}

func TestReleaseLeftPendingRecovers(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	pending := lastRelease(t, c)
	pending.Version++
	pending.SetStatus(helmrelease.StatusPendingUpgrade, "Preparing upgrade")
	require.NoError(t, releases(t, c.Namespace).Create(pending))

	c.Scale(2)
	c.WaitReady()
	require.Len(t, c.Ksck().TServers, 2)
	require.Equal(t, helmrelease.StatusDeployed, lastRelease(t, c).Info.Status)
}

func TestRejectedUpgradeChangesNothingAndMakesNoRevision(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	original, revision := c.PodRuns(), lastRelease(t, c).Version

	for spec, said := range map[string]string{
		`{commonAnnotations: {a: b}, tserver: {podLabels: {team: "not a label"}}}`: "not a label",
		`tserver: {extraVolumes: [{name: root, hostPath: {path: /}}]}`:             "hostPath",
		`flags: {flagfile: /etc/passwd}`:                                           "flagfile",
	} {
		c.Patch(spec)
		require.Contains(t, waitStalled(c, "ReleaseFailed"), said)
		require.Equal(t, revision, lastRelease(t, c).Version)
		c.Patch(`{commonAnnotations: null, flags: {flagfile: null}, tserver: {podLabels: null, extraVolumes: null}}`)
		c.WaitReady()
	}
	c.RequireNoRestartSince(original)
}

func TestSomeoneElsesReleaseIsNeverTouched(t *testing.T) {
	t.Parallel()
	theirs := harness.InstallChart(t, small()...)
	original := theirs.PodRuns()

	c := harness.CreateCluster(t, small(harness.InNamespace(theirs.Namespace), harness.Spec(`deletionPolicy: Delete`))...)
	require.Contains(t, waitStalled(c, "ForeignRelease"), `"demo"`)
	c.Kubectl("delete", "kudu/demo")

	release := lastRelease(t, c)
	require.Equal(t, 1, release.Version)
	require.Equal(t, helmrelease.StatusDeployed, release.Info.Status)
	theirs.RequireNoRestartSince(original)
	require.Len(t, theirs.Claims(), 2)
	for name, claim := range theirs.Claims() {
		require.Nil(t, claim.DeletionTimestamp, name)
	}
}

func TestTwoClustersShareANamespace(t *testing.T) {
	t.Parallel()
	one := harness.NewCluster(t, small(harness.Named("a"), harness.Spec(`deletionPolicy: Delete`))...)
	two := harness.NewCluster(t, small(harness.Named("a-master"), harness.InNamespace(one.Namespace),
		harness.Spec(`tserver: {storage: {dataDisks: 2, wal: {size: 1Gi}}}`))...)
	require.NotEqual(t, one.Get().Status.ClusterID, two.Get().Status.ClusterID)
	writer := two.StartWriterOn(harness.Table{Name: "events", Tablets: 2})
	require.Empty(t, strings.TrimSpace(one.CLI("table", "list")))

	one.Delete()
	writer.RequireEveryAcknowledgedRow()
	require.Len(t, two.Claims(), 4)
	require.Equal(t, fmt.Sprint(768<<20), flagOf(t, two, "a-master-tserver-0", "memory_limit_hard_bytes"))
	require.NotEmpty(t, harness.Run(t, "find", two.ClaimFolder("wal-a-master-tserver-0"), "-name", "wal-0*"))
}

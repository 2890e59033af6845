package release

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

func manifestWith(name string) string {
	return strings.ReplaceAll(`
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: set}, spec: {serviceName: NAME, template: {spec: {containers: [{name: NAME}]}}}}
---
{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: monitor, labels: {NAME: set}}}
---
{apiVersion: v1, kind: Service, metadata: {name: NAME}}
`, "NAME", name)
}

func TestTheNextUpgradeStartsFromAllThatFailedOnesMayHaveApplied(t *testing.T) {
	t.Run("carried over after each, with few records kept", func(t *testing.T) { testCarryOver(t, 2, "abc") })
	t.Run("carried over only after the last", func(t *testing.T) { testCarryOver(t, 3, "c") })
}

func testCarryOver(t *testing.T, kept int, carried string) {
	records := storage.Init(driver.NewMemory())
	records.MaxHistory = kept
	var last *release.Release
	for i, name := range []string{"a", "b", "c"} {
		last = release.Mock(&release.MockReleaseOptions{Name: "demo", Version: i + 1})
		if last.Manifest = manifestWith(name); i > 0 {
			last.Info.Status = release.StatusFailed
		}
		require.NoError(t, records.Create(last))
		if strings.Contains(carried, name) {
			require.NoError(t, carryOver(records, last))
		}
	}
	merged := last.Manifest
	require.NoError(t, carryOver(records, last))
	require.Equal(t, merged, last.Manifest, "or every pass would write the record")
	_, err := records.Deployed("demo")
	require.ErrorIs(t, err, driver.ErrNoDeployedReleases, "or Helm would start from that one")

	objects, err := postrender.Parse(strings.NewReader(last.Manifest))
	require.NoError(t, err)
	var names []string
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	require.Equal(t, []string{"set", "monitor", "a", "b", "c"}, names)
	require.Equal(t, map[string]string{"a": "set", "b": "set", "c": "set"}, objects[1].GetLabels())
	for _, text := range []string{"serviceName: c", "- name: a", "- name: b", "- name: c"} {
		require.Contains(t, last.Manifest, text)
	}
}

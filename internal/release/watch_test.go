package release

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
)

const entry = "- group: kuduoperator.io\n  version: v1alpha1\n  kind: KuduCluster\n  chart: helm-charts/kudu\n"

func TestWatchesFileSelectsAndOverrides(t *testing.T) {
	t.Setenv("REPOSITORY", "mirror/kudu")
	watch, err := ParseWatches([]byte(entry+"  selector: {matchLabels: {team: a}}\n  overrideValues: {image.repository: $REPOSITORY}"), "")
	require.NoError(t, err)
	require.True(t, watch.Selects.Matches(labels.Set{"team": "a"}))
	require.False(t, watch.Selects.Matches(labels.Set{"team": "b"}))

	spec := map[string]any{"image": map[string]any{"repository": "apache/kudu", "tag": "1"}}
	overridden, err := watch.Override(spec)
	require.NoError(t, err)
	require.Equal(t, map[string]any{"repository": "mirror/kudu", "tag": "1"}, overridden["image"])
	require.Equal(t, "apache/kudu", spec["image"].(map[string]any)["repository"])
}

func TestBadWatchesFileNamesItsFault(t *testing.T) {
	for text, said := range map[string]string{
		entry + "  reconcilPeriod: 1m":             "reconcilPeriod",
		entry + "  reconcilePeriod: 0s":            "at least 1s",
		entry + "  watchDependentResources: false": "safety rules",
		entry + entry:                     "exactly one entry",
		"":                                "exactly one entry",
		entry[:len(entry)-1] + "-missing": "helm-charts/kudu-missing",
	} {
		_, err := ParseWatches([]byte(text), t.TempDir())
		require.ErrorContains(t, err, said)
	}
}

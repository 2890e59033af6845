package postrender

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestAPoolsClaimsAreBornWithItsSettingsAndALiveTemplateNeverChanges(t *testing.T) {
	manifest, pool := renderChart(t, "tserver: {pools: {fast: {replicas: 1, storage: {dataDisks: 2}}}}"), cluster.PoolGroup("fast")
	records := func(live *string) map[string][]any {
		objects, _, err := Run(Input{Name: "demo", Namespace: "db", Groups: map[cluster.GroupID]GroupInput{pool: {ClaimsRecord: live}}}, strings.NewReader(manifest))
		require.NoError(t, err)
		found := map[string][]any{}
		for _, object := range objects {
			for _, template := range entries(object.Object, "spec", "volumeClaimTemplates") {
				if record := field(template, "metadata", "annotations", cluster.NotePool); record != nil {
					found[object.GetName()] = append(found[object.GetName()], record)
				}
			}
		}
		return found
	}
	const settings = `{"storage":{"dataDisks":2}}`
	require.Equal(t, map[string][]any{"demo-tserver-fast": {settings, settings}}, records(nil))
	require.Equal(t, map[string][]any{"demo-tserver-fast": {"{}", "{}"}}, records(new("{}")))
	require.Empty(t, records(new("")), "as on a StatefulSet that was adopted")
}

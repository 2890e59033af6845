package helmcharts_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	offline "kuduoperator.io/kudu-operator/internal/admission"
)

// series repeats a format with each number from 0 on.
func series(format string, count int) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(entries, ", ")
}

// limit is a line of docs/limits.md. It makes a spec with that much of something.
type limit struct {
	most int
	spec func(amount int) string
}

func entries(most int, spec, entry string) limit {
	return limit{most, func(count int) string { return fmt.Sprintf(spec, series(entry, count)) }}
}

func letters(most int, spec, letter string) limit {
	return limit{most, func(count int) string { return fmt.Sprintf(spec, strings.Repeat(letter, count)) }}
}

func number(most int, spec string) limit {
	return limit{most, func(count int) string { return fmt.Sprintf(spec, count) }}
}

// limits are by a part of the refusal.
var limits = map[string]limit{
	"pools":             entries(16, "tserver: {pools: {%s}}", "p#: {replicas: 0}"),
	"dataDisks":         number(32, "tserver: {storage: {dataDisks: %d}}"),
	"flags":             entries(256, "master: {flags: {%s}}", "f#: 1"),
	"long_flag":         letters(4096, "flags: {long_flag: %s}", "ä"),
	"commonLabels":      entries(64, "commonLabels: {%s}", "l#: a"),
	"commonAnnotations": letters(4095, "commonAnnotations: {a: %s}", "ä"),
	"annotations":       letters(4095, "external: {annotations: {a: %s}}", "a"),
	"podAnnotations":    entries(64, "master: {podAnnotations: {%s}}", "a#: a"),
	"tolerations":       entries(64, "master: {tolerations: [%s]}", "{key: k#}"),
	"extraEnv":          entries(256, "master: {extraEnv: [%s]}", "{name: V#}"),
	"sidecars":          entries(64, "master: {sidecars: [%s]}", "{name: c#}"),
	"clientNamespaces":  entries(256, "networkPolicy: {clientNamespaces: [%s]}", "n#"),
	"servers":           entries(16, "clock: {source: builtin, servers: [%s]}", "ntp#"),
	"clusterDomain":     letters(120, "clusterDomain: %s", "a"),
}

// admit returns what the API server would refuse a KuduCluster for.
func admit(t *testing.T, kind *offline.Kind, spec string) string {
	values, err := chartutil.ReadValues([]byte(spec))
	require.NoError(t, err)
	text, err := json.Marshal(map[string]any{"metadata": map[string]any{"name": "demo"}, "spec": values})
	require.NoError(t, err)
	var object map[string]any
	require.NoError(t, kubejson.Unmarshal(text, &object))
	return strings.Join(kind.Create(t.Context(), object), "\n")
}

func TestEachLimitIsAcceptedAndOneMoreRefusedByTheAPIServerAndTheChart(t *testing.T) {
	t.Parallel()
	kind, err := offline.Load("KuduCluster")
	require.NoError(t, err)
	all := map[string]any{}
	for name, limit := range limits {
		assert.Contains(t, admit(t, kind, limit.spec(limit.most+1)), name)
		_, err := install{name: "demo", values: limit.spec(limit.most + 1)}.render(t)
		require.ErrorContains(t, err, name)

		values, err := chartutil.ReadValues([]byte(limit.spec(limit.most)))
		require.NoError(t, err)
		all = chartutil.CoalesceTables(values, all)
	}
	spec, err := json.Marshal(all)
	require.NoError(t, err)
	assert.Empty(t, admit(t, kind, string(spec)))
	install{name: "demo", values: string(spec)}.mustRender(t)

	for name, limit := range map[string]limit{
		"1000 tablet servers": number(500, "tserver: {replicas: 499, pools: {a: {replicas: 1}, b: {replicas: %d}}}"),
		"spec.patches":        entries(64, "patches: [%s]", "{target: {kind: Job}, patch: a}"),
		"patches[0].patch":    letters(16384, "patches: [{target: {kind: Job}, patch: %s}]", "a"),
	} {
		assert.Empty(t, admit(t, kind, limit.spec(limit.most)))
		assert.Contains(t, admit(t, kind, limit.spec(limit.most+1)), name)
	}
}

func TestTheChartRefusesWhatNoSchemaCanMeasure(t *testing.T) {
	t.Parallel()
	for want, values := range map[string]string{
		"1000 tablet servers": "tserver: {replicas: 500, pools: {a: {replicas: 501}}}",
		"at most 128":         "flags: {" + strings.Repeat("a", 129) + ": 1}",
		"over 256 KiB":        "master: {extraEnv: [{name: A, value: " + strings.Repeat("a", 256<<10) + "}]}",
		"the chart's hooks":   "{clusterDomain: " + strings.Repeat("a", 120) + ", tserver: {replicas: 1000}}",
	} {
		_, err := install{name: "demo", values: values}.render(t)
		require.ErrorContains(t, err, want)
	}
	install{name: "demo", values: "{flags: {" + strings.Repeat("a", 128) + ": 1}, master: {extraEnv: [{name: A, value: " + strings.Repeat("a", 250<<10) + "}]}}"}.mustRender(t)
}

func TestTheLastPoolAllowedCanBeReplacedUnderTheOperator(t *testing.T) {
	t.Parallel()
	install{name: "demo", values: "operator: {managed: true}\n" + limits["pools"].spec(17)}.mustRender(t)
}

package postrender

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheChartsOwnStartupProbeBecomesARequest(t *testing.T) {
	probe := func(in Input) any {
		set, _, err := run(renderChart(t, ""), in)
		require.NoError(t, err)
		return entries(podTemplate(set), "spec", "containers")[0]["startupProbe"]
	}
	plain := probe(Input{})
	require.Contains(t, plain, "httpGet")
	require.NotContains(t, plain, "exec")

	patched := probe(patches("StatefulSet", "demo-tserver", "spec: {template: {spec: {containers: [{name: kudu, startupProbe: {exec: {command: [mine]}}}]}}}"))
	require.Contains(t, patched, "exec")
	require.NotContains(t, patched, "httpGet")
}

package release

import (
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BuiltInChart returns the chart inside the binary.
func BuiltInChart() (*chart.Chart, error) { return loadChart(builtInChart, "") }

// Render returns the manifest that Helm would hand to the post-renderer, with hooks, and asks no API server.
// Nil capabilities stand for Helm's defaults.
func Render(source *chart.Chart, kuduCluster metav1.Object, values map[string]any, capabilities *chartutil.Capabilities) (string, error) {
	top, err := chartutil.ToRenderValues(source, values, chartutil.ReleaseOptions{Name: kuduCluster.GetName(), Namespace: kuduCluster.GetNamespace()}, capabilities)
	if err != nil {
		return "", err
	}
	files, err := engine.Render(source, top)
	var documents []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".yaml" {
			documents = append(documents, files[name])
		}
	}
	return strings.Join(documents, "\n---\n"), err
}

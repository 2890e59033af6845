package release

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// BuiltInChart returns the chart inside the binary.
func BuiltInChart() (*chart.Chart, error) { return loadChart(builtInChart, "") }

// Rehearse renders and post-renders a cluster as a pass would, and applies nothing.
func Rehearse(source *chart.Chart, spec map[string]any, s *cluster.Snapshot, held cluster.Held) ([]*unstructured.Unstructured, cluster.Rendered, error) {
	input, err := PostRenderInput(s, held)
	if err != nil {
		return nil, nil, err
	}
	manifest, err := Render(source, &metav1.ObjectMeta{Name: s.Name, Namespace: s.Namespace}, Values(spec, held, ""))
	if err != nil {
		return nil, nil, err
	}
	return postrender.Run(input, strings.NewReader(manifest))
}

// DryRun has the API server judge one rendered object, as it does before an upgrade.
func DryRun(ctx context.Context, api client.Client, object *unstructured.Unstructured) error {
	return (&actionGetter{client: api, reader: api}).dryRun(ctx, object)
}

// Render returns the manifest that Helm would hand to the post-renderer, and asks no API server.
func Render(source *chart.Chart, kuduCluster metav1.Object, values map[string]any) (string, error) {
	top, err := chartutil.ToRenderValues(source, values, chartutil.ReleaseOptions{Name: kuduCluster.GetName(), Namespace: kuduCluster.GetNamespace()}, nil)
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

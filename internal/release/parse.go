package release

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Parse returns a KuduCluster's spec as the chart's values, and the object as a type. Both have the watch's overrides.
func (w Watch) Parse(object *unstructured.Unstructured) (map[string]any, *v1alpha1.KuduCluster, error) {
	written, _ := object.Object["spec"].(map[string]any)
	spec, err := w.Override(written)
	if err != nil {
		return nil, nil, err
	}
	fields, kuduCluster := maps.Clone(object.Object), &v1alpha1.KuduCluster{}
	fields["spec"] = spec
	return spec, kuduCluster, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, kuduCluster)
}

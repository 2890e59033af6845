package release

import (
	"encoding/json"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/kubernetes/scheme"
)

// Reconcile has the library repair only what differs. Given everything, it would
// patch each disruption budget, and each quantity that the API server spells otherwise, on every check.
func (a *actions) Reconcile(current *release.Release) error {
	objects, err := a.Config().KubeClient.Build(strings.NewReader(current.Manifest), false)
	if err != nil {
		return err
	}
	var drifted strings.Builder
	for _, wanted := range objects {
		// The library deals with an object that is missing or cannot be read.
		live, err := resource.NewHelper(wanted.Client, wanted.Mapping).Get(wanted.Namespace, wanted.Name)
		if err == nil && matches(live.(*unstructured.Unstructured), wanted.Object.(*unstructured.Unstructured)) {
			continue
		}
		if err := json.NewEncoder(&drifted).Encode(wanted.Object); err != nil {
			return err
		}
	}
	return a.ActionInterface.Reconcile(&release.Release{Manifest: drifted.String()})
}

// matches says that laying the wanted fields over a live object is known to change nothing.
func matches(live, wanted *unstructured.Unstructured) bool {
	before, err := scheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		return false
	}
	after := before.DeepCopyObject()
	merged, err := strategicpatch.StrategicMergeMapPatch(live.DeepCopy().Object, wanted.DeepCopy().Object, before)
	return err == nil &&
		runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, before) == nil &&
		// A field that this build does not know must not pass for equal.
		runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(merged, after, true) == nil &&
		equality.Semantic.DeepEqual(before, after)
}

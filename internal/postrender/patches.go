package postrender

import (
	"bytes"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// A JSON patch can double an object with each of its operations.
const largestObject = 256 << 10

func applyPatches(m *manifest) error {
	for i, patch := range m.Patches {
		if err := m.applyPatch(patch); err != nil {
			return fmt.Errorf("spec.patches[%d] %w", i, err)
		}
	}
	return nil
}

func (m *manifest) applyPatch(patch v1alpha1.Patch) error {
	change, err := yaml.YAMLToJSONStrict([]byte(patch.Patch))
	if err != nil {
		return fmt.Errorf("is not YAML: %w", err)
	}
	if !bytes.ContainsAny(change[:1], "{[") {
		return errors.New("must be a map, for a strategic merge patch, or a list, for a JSON patch")
	}
	// A Job exists only while it runs.
	matched := patch.Target.Kind == "Job"
	if matched && patch.Target.Name != "" {
		return errors.New("names a Job, whose name changes with each run. Leave the name out")
	}
	for _, object := range m.objects {
		if object.GetKind() != patch.Target.Kind || patch.Target.Name != "" && object.GetName() != patch.Target.Name {
			continue
		}
		matched = true
		patched, err := patchObject(object, change)
		if err != nil {
			return fmt.Errorf("does not fit %s %q: %w", object.GetKind(), object.GetName(), err)
		}
		if touched := touchedSafeguard(object, patched); touched != "" {
			return fmt.Errorf("changes %s of %s %q, which the cluster's safety depends on", touched, object.GetKind(), object.GetName())
		}
		object.Object = patched.Object
	}
	if !matched {
		return fmt.Errorf("matches nothing: the chart renders no %s %q", patch.Target.Kind, patch.Target.Name)
	}
	return nil
}

func patchObject(object *unstructured.Unstructured, change []byte) (*unstructured.Unstructured, error) {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	text, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if change[0] == '{' {
		text, err = strategicpatch.StrategicMergePatch(text, change, typed)
	} else {
		text, err = applyJSONPatch(text, change)
	}
	if err != nil {
		return nil, err
	}
	if len(text) > largestObject {
		return nil, fmt.Errorf("the result is over %d KiB", largestObject>>10)
	}
	patched := &unstructured.Unstructured{}
	if err := json.Unmarshal(text, &patched.Object); err != nil {
		return nil, err
	}
	// The API server would drop a misspelt field with only a warning.
	return patched, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(patched.Object, typed, true)
}

func applyJSONPatch(text, change []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(change)
	if err != nil {
		return nil, err
	}
	return operations.ApplyWithOptions(text, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: largestObject})
}

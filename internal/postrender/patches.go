package postrender

import (
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const (
	// A JSON patch can double an object with each of its operations.
	largestObject = 256 << 10
	// A patch with no name is applied to every server's Service, while other clusters wait for their turn to render.
	mostPatchedBytes = 16 << 20
)

func applyPatches(m *manifest) error {
	for i, patch := range m.Patches {
		if err := m.applyPatch(patch); err != nil {
			return fmt.Errorf("spec.patches[%d] %w", i, err)
		}
	}
	return nil
}

func (m *manifest) applyPatch(patch v1alpha1.Patch) error {
	change, err := readPatch(patch.Patch)
	if err != nil {
		return err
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
		patched, err := m.patchObject(object, change)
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

func (m *manifest) patchObject(object *unstructured.Unstructured, change []byte) (*unstructured.Unstructured, error) {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	text, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if text, err = applyChange(text, change, typed); err != nil {
		return nil, err
	}
	if len(text) > largestObject {
		return nil, fmt.Errorf("the result is over %d KiB", largestObject>>10)
	}
	if m.patchedBytes += len(text) + len(change); m.patchedBytes > mostPatchedBytes {
		return nil, fmt.Errorf("the patches have rewritten over %d MiB of objects. Join those for one kind, or name their targets", mostPatchedBytes>>20)
	}
	patched := &unstructured.Unstructured{}
	if err := json.Unmarshal(text, &patched.Object); err != nil {
		return nil, err
	}
	if quantity := findHugeExponent(patched.Object, false); quantity != "" {
		return nil, fmt.Errorf("the exponent of %q has more than two digits", quantity)
	}
	// The API server would drop a misspelt field with only a warning.
	return patched, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(patched.Object, typed, true)
}

func applyChange(text, change []byte, typed runtime.Object) (_ []byte, err error) {
	// The library panics on some mistakes, such as a map in place of a container's name.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a value in it has the wrong type (%v)", cause)
		}
	}()
	if change[0] == '{' {
		return strategicpatch.StrategicMergePatch(text, change, typed)
	}
	operations, err := jsonpatch.DecodePatch(change)
	if err != nil {
		return nil, err
	}
	return operations.ApplyWithOptions(text, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: largestObject})
}

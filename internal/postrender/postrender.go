// Package postrender edits and checks the chart's objects before Helm applies
// them. It has no side effects, and equal input gives equal output.
package postrender

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Input is what the edits need to know beside the manifest.
type Input struct {
	Name      string
	Namespace string
	Groups    map[cluster.GroupID]GroupInput
	Patches   []v1alpha1.Patch
	// RelatedImages holds the operator's RELATED_IMAGE_ variables.
	RelatedImages map[string]string
}

// GroupInput is what the edits need to know of one group.
type GroupInput struct {
	// Start lacks what only the manifest says: the image, the flags and the template's digest.
	Start cluster.Start
	// Sizes are those of the live StatefulSet's claim templates, by name.
	// They change only with that object, so a digest of the input leaves them out.
	Sizes map[string]string `json:"-"`
	// ClaimsRecord is the pool's record in those templates, or nil if there is no such StatefulSet.
	ClaimsRecord *string `json:"-"`
}

// manifest is a release's objects while they are being edited.
type manifest struct {
	Input
	objects  []*unstructured.Unstructured
	rendered cluster.Rendered
	// patchedBytes adds up each patch and its result, for every object that it is applied to.
	patchedBytes int
}

// Patches come first, so that they undo no other edit, and the guard last, so that none escapes it.
var edits = []func(*manifest) error{applyPatches, markOwnership, restartOnDelete, addReadinessGate, probeWithoutScript, keepClaimSizes, recordPoolOnClaims, noteImages, mirrorImages, markFlags, stampStart, refusePrivileges}

// Run returns the edited objects, and what they ask of each group.
func Run(in Input, text io.Reader) ([]*unstructured.Unstructured, cluster.Rendered, error) {
	objects, err := Parse(text)
	if err != nil {
		return nil, nil, err
	}
	m := &manifest{Input: in, objects: objects, rendered: cluster.Rendered{}}
	for _, edit := range edits {
		if err := edit(m); err != nil {
			return nil, nil, err
		}
	}
	return m.objects, m.rendered, nil
}

// Parse splits a manifest into its objects.
func Parse(text io.Reader) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(text); ; {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the rendered manifest: %w", err)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

// statefulSets returns each group's StatefulSet.
func (m *manifest) statefulSets() map[cluster.GroupID]*unstructured.Unstructured {
	sets := map[cluster.GroupID]*unstructured.Unstructured{}
	for _, object := range m.objects {
		if object.GetKind() == "StatefulSet" {
			sets[cluster.GroupID(strings.TrimPrefix(object.GetName(), m.Name+"-"))] = object
		}
	}
	return sets
}

// podTemplate returns an object's pod template, not a copy, or nil if it has none.
func podTemplate(object *unstructured.Unstructured) map[string]any {
	template, _ := field(object.Object, "spec", "template").(map[string]any)
	return template
}

// field returns a nested value, not a copy, or nil if there is none.
func field(fields map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	return value
}

// entries returns the maps in a nested list.
func entries(fields map[string]any, path ...string) []map[string]any {
	list, _ := field(fields, path...).([]any)
	var found []map[string]any
	for _, item := range list {
		if entry, ok := item.(map[string]any); ok {
			found = append(found, entry)
		}
	}
	return found
}

func containers(object *unstructured.Unstructured) []map[string]any {
	return slices.Concat(entries(podTemplate(object), "spec", "initContainers"), entries(podTemplate(object), "spec", "containers"))
}

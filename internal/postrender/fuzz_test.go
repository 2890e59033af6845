package postrender

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// It judges by Kubernetes' types, where the safeguards go by untyped fields.
func FuzzPatchThatPassesLeavesTheDataAlone(f *testing.F) {
	objects, err := Parse(strings.NewReader(renderChart(f, "")))
	require.NoError(f, err)
	plain := (&manifest{Input: Input{Name: "demo"}, objects: objects}).statefulSets()["tserver"]
	for _, patch := range []string{
		"spec: {template: {spec: {containers: [{name: kudu, env: [{name: TZ, value: UTC}], resources: {limits: {cpu: '1e3'}}}]}}}",
		"spec: {template: {spec: {containers: [{name: kudu, $patch: delete}], $setElementOrder/volumes: [{name: kudu-tmp}], $retainKeys: [volumes]}}}",
		"- {op: move, from: /spec/template/spec/containers/0, path: /spec/template/spec/initContainers/-}",
		"- {op: copy, from: /spec/template/spec/volumes/0, path: /spec/template/spec/volumes/-}\n- {op: test, path: /spec/replicas, value: 3}",
		"metadata: {labels: &a {commit: '12e45678'}, annotations: *a}\n---\n",
	} {
		f.Add(patch)
	}
	typed := func(t *testing.T, object *unstructured.Unstructured) (set appsv1.StatefulSet) {
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &set))
		return set
	}
	f.Fuzz(func(t *testing.T, patch string) {
		m := &manifest{Input: patches("StatefulSet", "", patch), objects: []*unstructured.Unstructured{plain.DeepCopy()}}
		if applyPatches(m) != nil {
			return
		}
		before, after := typed(t, plain), typed(t, m.objects[0])
		require.Equal(t, before.Name, after.Name)
		require.Equal(t, before.Spec.Replicas, after.Spec.Replicas)
		require.Equal(t, before.Spec.VolumeClaimTemplates, after.Spec.VolumeClaimTemplates)
		require.Subset(t, after.Spec.Template.Spec.Volumes, before.Spec.Template.Spec.Volumes)
		kudu, found := before.Spec.Template.Spec.Containers[0], 0
		for _, container := range after.Spec.Template.Spec.Containers {
			if container.Name == kudu.Name {
				found++
				require.Equal(t, kudu.Command, container.Command)
				require.Contains(t, container.VolumeMounts, kudu.VolumeMounts[3])
			}
		}
		require.Equal(t, 1, found)
	})
}

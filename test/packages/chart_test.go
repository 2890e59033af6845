// Package packages tests the operator's chart against the kustomize tree, with no cluster.
package packages

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

const home = "kudu-operator-system"

// objects are keyed by KIND/NAMESPACE/NAME.
type objects map[string]*unstructured.Unstructured

func (o objects) add(t *testing.T, manifest string) {
	for _, document := range releaseutil.SplitManifests(manifest) {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), object))
		o[object.GetKind()+"/"+object.GetNamespace()+"/"+object.GetName()] = object
	}
}

func get[T any](t *testing.T, o objects, key string) (typed T) {
	require.Contains(t, o, key)
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o[key].Object, &typed, true))
	return typed
}

func kustomize(t *testing.T, overlay string) objects {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "../../config/"+overlay)
	require.NoError(t, err)
	text, err := built.AsYaml()
	require.NoError(t, err)
	all := objects{}
	all.add(t, string(text))
	return all
}

func tryRender(t *testing.T, values string) (objects, error) {
	chart, err := loader.Load("../../helm-charts/kudu-operator")
	require.NoError(t, err)
	given, err := chartutil.ReadValues([]byte(values))
	require.NoError(t, err)
	top, err := chartutil.ToRenderValues(chart, given, chartutil.ReleaseOptions{Name: "operator", Namespace: home}, nil)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(chart, top)
	delete(files, "kudu-operator/templates/NOTES.txt")
	all := objects{}
	for _, text := range files {
		all.add(t, text)
	}
	return all, err
}

func render(t *testing.T, values string) objects {
	all, err := tryRender(t, values)
	require.NoError(t, err)
	return all
}

func TestChartRendersWhatKustomizeDoes(t *testing.T) {
	for overlay, values := range map[string]string{"default": "", "namespaced": "watchNamespaces: [team-a, team-b]"} {
		t.Run(overlay, func(t *testing.T) {
			want, got := kustomize(t, overlay), render(t, values)
			delete(want, "Namespace//"+home)
			require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
			for key := range want {
				require.Equal(t, want[key], got[key], key)
			}
		})
	}
}

func TestNoToolPrunesWhatClustersDependOn(t *testing.T) {
	var kept []string
	for key, object := range kustomize(t, "default") {
		if annotations := object.GetAnnotations(); annotations["helm.sh/resource-policy"] == "keep" {
			kept = append(kept, key)
			require.Equal(t, "Prune=false,Delete=false", annotations["argocd.argoproj.io/sync-options"], key)
			require.Equal(t, "disabled", annotations["kustomize.toolkit.fluxcd.io/prune"], key)
			require.NotContains(t, object.GetLabels(), "app.kubernetes.io/name", "make undeploy would delete %s", key)
		}
	}
	require.ElementsMatch(t, []string{
		"Namespace//" + home,
		"CustomResourceDefinition//kuduclusters.kuduoperator.io",
		"CustomResourceDefinition//kuduoperations.kuduoperator.io",
		"CustomResourceDefinition//kudubackups.kuduoperator.io",
		"CustomResourceDefinition//kudurestores.kuduoperator.io",
		"ValidatingAdmissionPolicy//forbid-deletion.kuduoperator.io",
		"ValidatingAdmissionPolicy//protect.kuduoperator.io",
		"ValidatingAdmissionPolicyBinding//forbid-deletion.kuduoperator.io",
		"ValidatingAdmissionPolicyBinding//protect.kuduoperator.io",
	}, kept)
}

func TestOperatorOfSomeNamespacesOnlyReadsOutsideThem(t *testing.T) {
	all := render(t, "watchNamespaces: ['123']")
	require.NotContains(t, all, "ClusterRoleBinding//kudu-operator")
	require.Contains(t, all, "RoleBinding/123/kudu-operator")
	var resources []string
	for _, rule := range get[rbacv1.ClusterRole](t, all, "ClusterRole//kudu-operator-cluster-reader").Rules {
		resources = append(resources, rule.Resources...)
		require.Subset(t, []string{"get", "list", "watch"}, rule.Verbs)
	}
	require.ElementsMatch(t, []string{"nodes", "persistentvolumes", "storageclasses"}, resources)
}

func TestValuesReachThePodAsText(t *testing.T) {
	const digest = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	all := render(t, `
image: {repository: "mirror:5000/operator", digest: "`+digest+`", pullPolicy: Never, pullSecrets: [{name: mirror}]}
crd: {install: false}
replicas: 0
resources: {limits: {cpu: 2}}
extraArgs: [--zap-log-level=debug]
extraEnv: [{name: NOTE, value: "{{ .Release }}\n---\n'$(x)'"}]
extraVolumes: [{name: watches, configMap: {name: watches}}]
extraVolumeMounts: [{name: watches, mountPath: /watches}]
podLabels: {team: "1.20"}
podAnnotations: {owner: data}
nodeSelector: {pool: system}
tolerations: [{key: system, tolerationSeconds: 100000000}]
affinity: {nodeAffinity: {}}
priorityClassName: high`)
	require.NotContains(t, all, "CustomResourceDefinition//kuduclusters.kuduoperator.io")
	deployment := get[appsv1.Deployment](t, all, "Deployment/"+home+"/kudu-operator")
	pod := deployment.Spec.Template
	container := pod.Spec.Containers[0]
	require.Zero(t, *deployment.Spec.Replicas)
	require.Equal(t, "mirror:5000/operator@"+digest, container.Image)
	require.Equal(t, corev1.PullNever, container.ImagePullPolicy)
	require.Equal(t, "mirror", pod.Spec.ImagePullSecrets[0].Name)
	require.Empty(t, container.Resources.Requests)
	require.Equal(t, "2", container.Resources.Limits.Cpu().String())
	require.Subset(t, container.Args, []string{"--leader-elect", "--zap-log-level=debug"})
	require.Contains(t, container.Env, corev1.EnvVar{Name: "NOTE", Value: "{{ .Release }}\n---\n'$(x)'"})
	require.Equal(t, pod.Spec.Volumes[0].Name, container.VolumeMounts[0].Name)
	require.Equal(t, map[string]string{"app.kubernetes.io/name": "kudu-operator", "team": "1.20"}, pod.Labels)
	require.Equal(t, "data", pod.Annotations["owner"])
	require.Equal(t, "system", pod.Spec.NodeSelector["pool"])
	require.EqualValues(t, 100000000, *pod.Spec.Tolerations[0].TolerationSeconds)
	require.NotNil(t, pod.Spec.Affinity.NodeAffinity)
	require.Equal(t, "high", pod.Spec.PriorityClassName)
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for values, name := range map[string]string{
		"watchNamespace: [a]":                        "watchNamespace",
		"watchNamespaces: a":                         "watchNamespaces",
		"watchNamespaces: ['a,b']":                   "watchNamespaces",
		"watchNamespaces: ['']":                      "watchNamespaces",
		"image: {tag: 1.20}":                         "tag",
		"image: {repository: 'operator:1.0'}":        "repository",
		"podLabels: {app.kubernetes.io/name: other}": "podLabels",
	} {
		_, err := tryRender(t, values)
		require.ErrorContains(t, err, name, values)
	}
}

package postrender

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func renderChart(t testing.TB, yaml string) string {
	t.Helper()
	chart, err := loader.Load("../../helm-charts/kudu")
	require.NoError(t, err)
	values, err := chartutil.ReadValues([]byte("operator: {managed: true, rebalanceRun: 1}\n" + yaml))
	require.NoError(t, err)
	install := action.NewInstall(&action.Configuration{Log: t.Logf})
	install.ReleaseName, install.Namespace, install.DryRun, install.ClientOnly = "demo", "db", true, true
	install.KubeVersion = &chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
	release, err := install.Run(chart, values)
	require.NoError(t, err)
	return release.Manifest
}

func run(manifest string, in Input) (*unstructured.Unstructured, cluster.Rendered, error) {
	in.Name, in.Namespace = "demo", "db"
	objects, rendered, err := Run(in, strings.NewReader(manifest))
	for _, object := range objects {
		if object.GetKind() == "StatefulSet" && object.GetName() == "demo-tserver" {
			return object, rendered, err
		}
	}
	return nil, rendered, err
}

func patches(kind, name, text string) Input {
	return Input{Patches: []v1alpha1.Patch{{Target: v1alpha1.PatchTarget{Kind: kind, Name: name}, Patch: text}}}
}

func TestPatchesOfBothKindsApplyAndOutdateOnlyTheirPods(t *testing.T) {
	manifest := renderChart(t, "")
	_, plain, err := run(manifest, Input{})
	require.NoError(t, err)
	for _, text := range []string{
		"spec: {template: {spec: {schedulerName: '{{ $(mine) }}', containers: [{name: kudu, env: [{name: TZ, value: UTC}]}]}}}",
		"\ufeff# a comment\r\n- {op: add, path: /spec/template/spec/schedulerName, value: '{{ $(mine) }}'}\r\n",
	} {
		set, rendered, err := run(manifest, patches("StatefulSet", "demo-tserver", text))
		require.NoError(t, err)
		require.Equal(t, "{{ $(mine) }}", field(podTemplate(set), "spec", "schedulerName"))
		require.NotEqual(t, plain[cluster.BaseGroup].Template, rendered[cluster.BaseGroup].Template)
		require.Equal(t, plain[cluster.MasterGroup], rendered[cluster.MasterGroup])
	}
}

func TestPatchesCannotUndoASafetyRule(t *testing.T) {
	manifest := renderChart(t, "")
	const pod = "spec: {template: {spec: %}}"
	inPod := func(text string) string { return strings.Replace(pod, "%", text, 1) }
	for _, test := range []struct{ kind, patch, said string }{
		{"StatefulSet", "metadata: {name: other}", "changes metadata.name"},
		{"StatefulSet", "[{op: replace, path: /kind, value: Deployment}]", "changes kind"},
		{"StatefulSet", "$patch: delete", "spec.patches[0]"},
		{"StatefulSet", "spec: {replicas: 1}", "changes spec.replicas"},
		{"StatefulSet", "spec: {updateStrategy: {type: OnDelete}}", "changes spec.updateStrategy"},
		{"StatefulSet", "spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}", "RetentionPolicy"},
		{"StatefulSet", "spec: {template: {metadata: {labels: {app.kubernetes.io/component: other}}}}", "component"},
		{"StatefulSet", inPod("{containers: [{name: kudu, command: [kudu]}]}"), "the command in container kudu"},
		{"StatefulSet", inPod("{containers: [{name: kudu, volumeMounts: [{name: kudu-tmp, mountPath: /var/lib/kudu/data-0/wal}]}]}"), "the mount at"},
		{"StatefulSet", inPod("{volumes: [{name: kudu-config, configMap: {name: mine}}]}"), "volume kudu-config"},
		{"StatefulSet", inPod("{hostNetwork: true}"), "host namespaces"},
		{"Job", inPod("{containers: [{name: kudu, securityContext: {privileged: true}}]}"), "privileged"},
		{"StatefulSet", "[{op: move, from: /spec/template/spec/containers/0/volumeMounts/3, path: /spec/template/spec/initContainers/0/volumeMounts/-}]", "the mount at"},
		{"NetworkPolicy", "[{op: replace, path: /spec/podSelector, value: {}}]", "changes spec.podSelector"},
		{"Service", "spec: {selector: {app: postgres}}", "changes spec.selector"},
		{"Service", "spec: {internalTrafficPolicy: Local}", "changes spec.internalTrafficPolicy"},
		{"Service", "spec: {type: LoadBalancer}", "changes spec.type"},
		{"ConfigMap", "data: {mayFound: 'yes'}", "changes data"},
		{"PodDisruptionBudget", "spec: {maxUnavailable: 3}", "changes spec"},
		{"Service", "spec: {externalIPs: [192.0.2.1]}", "externalIPs"},
		{"Service", "metadata: {annotations: {helm.sh/resource-policy: keep}}", "helm.sh/resource-policy"},
		{"StatefulSet", inPod("{schedulrName: mine}"), `unknown field "spec.template.spec.schedulrName"`},
		{"StatefulSet", "[{op: remove, path: /spec/nothing}]", "does not fit"},
		{"StatefulSet", "[" + strings.Repeat("{op: copy, from: /spec, path: /spec/template/a}, {op: copy, from: /spec, path: /spec/b}, ", 40) + "]", "limit"},
		{"StatefulSet", "a: &a " + strings.Repeat("a", 8000) + "\nb: [" + strings.Repeat("*a,", 99) + "]", "aliases"},
		{"StatefulSet", inPod("{overhead: {cpu: '1e-999999999'}}"), "exponent"},
		{"StatefulSet", "metadata: {labels: {a: b}}\n---\nspec: {minReadySeconds: 5}", "several YAML documents"},
		{"StatefulSet", inPod("{containers: [{name: {}}]}"), "wrong type"},
		{"StatefulSet", "just words", "must be a map"},
		{"StatefulSet", "a: [", "is not YAML"},
		{"Ingress", "metadata: {labels: {a: b}}", "matches nothing"},
	} {
		_, _, err := run(manifest, patches(test.kind, "", test.patch))
		require.ErrorContains(t, err, test.said, test.patch)
	}
}

func TestPatchesThatRewriteEveryServiceAgainAndAgainAreRefused(t *testing.T) {
	var in Input
	for i := range 64 {
		in.Patches = append(in.Patches, patches("Service", "", fmt.Sprintf("metadata: {annotations: {a%d: %s}}", i, strings.Repeat("a", 3000))).Patches...)
	}
	_, _, err := run(renderChart(t, ""), in)
	require.ErrorContains(t, err, "rewritten over 16 MiB")
}

func TestMirrorReplacesOnlyItsOwnTagAndIsNoChangeOfImage(t *testing.T) {
	in := Input{RelatedImages: RelatedImages([]string{"PATH=/bin", "RELATED_IMAGE_KUDU_1_18_1_UBUNTU=mirror/kudu@sha256:1"})}
	for tag, want := range map[string]string{"1.18.1-ubuntu": "mirror/kudu@sha256:1", "1.17.1-ubuntu": "apache/kudu:1.17.1-ubuntu"} {
		set, rendered, err := run(renderChart(t, "image: {tag: "+tag+"}"), in)
		require.NoError(t, err)
		require.Equal(t, "apache/kudu:"+tag, rendered[cluster.BaseGroup].Image)
		for _, container := range containers(set) {
			require.Equal(t, want, container["image"])
		}
	}
}

func TestFlagsAndCountsLeaveTheTemplatesDigestAlone(t *testing.T) {
	_, before, err := run(renderChart(t, ""), Input{})
	require.NoError(t, err)
	_, after, err := run(renderChart(t, "tserver: {replicas: 7, flags: {text: 'a=b, c'}}"), Input{})
	require.NoError(t, err)
	require.Equal(t, before[cluster.BaseGroup].Template, after[cluster.BaseGroup].Template)
	require.Equal(t, "a=b, c", after[cluster.BaseGroup].Flags["text"])
}

package helmcharts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestPodsPassTheRestrictedLevel(t *testing.T) {
	t.Parallel()
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	require.NoError(t, err)
	restricted := psa.LevelVersion{Level: psa.LevelRestricted, Version: psa.LatestVersion()}
	for _, apiVersions := range [][]string{nil, {"security.openshift.io/v1"}} {
		rendered := install{name: "demo", apiVersions: apiVersions}.mustRender(t)
		managed := install{name: "demo", apiVersions: apiVersions, values: rebalancerRun}.mustRender(t)
		pods := []corev1.PodTemplateSpec{rendered.pod("master"), rendered.pod("tserver"), {Spec: rendered["Pod/demo-test"].(*corev1.Pod).Spec}}
		for _, job := range append(rendered.jobs(), managed.jobs()...) {
			pods = append(pods, job.Spec.Template)
		}
		for _, pod := range pods {
			assert.False(t, *pod.Spec.AutomountServiceAccountToken)
			result := policy.AggregateCheckResults(evaluator.EvaluatePod(restricted, &pod.ObjectMeta, &pod.Spec))
			assert.True(t, result.Allowed, result.ForbiddenDetail())

			context, platformChooses := pod.Spec.SecurityContext, apiVersions != nil
			for _, id := range []*int64{context.RunAsUser, context.RunAsGroup, context.FSGroup} {
				assert.Equal(t, platformChooses, id == nil)
			}
		}
	}
}

func TestPodTemplatesStayTheSame(t *testing.T) {
	t.Parallel()
	plain := render(t, "")
	for name, values := range map[string]string{
		"under the operator":     "operator: {managed: true, namespace: ops, mayFound: false, mayJoin: 2}",
		"with more servers":      "{master: {replicas: 5}, tserver: {replicas: 9}}",
		"with single servers":    "{master: {replicas: 1}, tserver: {replicas: 1}}",
		"while counts are held":  "operator: {masters: 2, tservers: 5, masterList: [0, 2], publishedMasters: 5}",
		"with larger disks":      "{master: {storage: {size: 1Ti}}, tserver: {storage: {size: 1Ti}}}",
		"with a server at rest":  "{suspend: demo-tserver-1, hibernated: true}",
		"with operator settings": "{paused: true, overrideRule: ReplicasCaughtUp, rebuildOnLostNode: true, deletionPolicy: Forbid}",
	} {
		t.Run(name, func(t *testing.T) {
			rendered := render(t, values)
			for _, role := range roles {
				assert.Equal(t, plain.pod(role), rendered.pod(role))
			}
		})
	}
}

func TestPodTemplatesHoldNoChartVersion(t *testing.T) {
	t.Parallel()
	rendered := render(t, "")
	version := strings.TrimPrefix(rendered.statefulSet("master").Labels["helm.sh/chart"], "kudu-")
	text, err := yaml.Marshal([]any{rendered.pod("master"), rendered.pod("tserver")})
	require.NoError(t, err)
	assert.NotContains(t, string(text), version)
}

func TestAFlagChangesOnlyItsRolesChecksum(t *testing.T) {
	t.Parallel()
	const checksum = "kuduoperator.io/flags-checksum"
	before, after := render(t, ""), render(t, "tserver: {flags: {scanner_ttl_ms: 5}}")
	assert.Equal(t, before.pod("master"), after.pod("master"))
	assert.NotEqual(t, before.pod("tserver").Annotations[checksum], after.pod("tserver").Annotations[checksum])
	assert.Equal(t, before.pod("tserver").Spec, after.pod("tserver").Spec)
}

func TestImageReferenceIsWhatTheChartRenders(t *testing.T) {
	t.Parallel()
	for _, image := range []v1alpha1.Image{
		{Repository: "apache/kudu", Tag: "1.18"},
		{Repository: "localhost:5000/a/kudu", Tag: "1.18.1-ubuntu", Digest: "sha256:" + strings.Repeat("a", 64)},
	} {
		values, err := yaml.Marshal(map[string]any{"image": image})
		require.NoError(t, err)
		assert.Equal(t, image.Reference(), render(t, string(values)).pod("master").Spec.Containers[0].Image)
	}
}

func TestTheOperatorCanHoldOneRolesImage(t *testing.T) {
	t.Parallel()
	for _, held := range roles {
		rendered := render(t, "{image: {tag: new}, operator: {"+held+"Image: 'apache/kudu:old'}}")
		for _, role := range roles {
			tag := map[bool]string{true: "old", false: "new"}[role == held]
			assert.Equal(t, render(t, "image: {tag: "+tag+"}").pod(role), rendered.pod(role))
		}
	}
}

func TestMemoryFollowsTheLimitOrElseTheRequest(t *testing.T) {
	t.Parallel()
	for resources, want := range map[string]string{
		"{}":                        "limits.memory",
		"{requests: {cpu: 2}}":      "limits.memory",
		"{requests: {memory: 3Gi}}": "requests.memory",
		"{limits: {memory: 3Gi}}":   "limits.memory",
	} {
		container := render(t, "tserver: {resources: "+resources+"}").pod("tserver").Spec.Containers[0]
		sources := map[string]string{}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.ResourceFieldRef != nil {
				sources[variable.Name] = from.ResourceFieldRef.Resource
			}
		}
		assert.Equal(t, want, sources["KUDU_MEMORY_BYTES"], resources)
		assert.Equal(t, want == "requests.memory", container.Resources.Limits.Memory().IsZero(), resources)
	}
}

func TestEveryDiskIsAClaim(t *testing.T) {
	t.Parallel()
	rendered := render(t, "tserver: {storage: {dataDisks: 2, storageClassName: slow, wal: {size: 1Gi, storageClassName: fast}}}")
	var claims []string
	for _, claim := range rendered.statefulSet("tserver").Spec.VolumeClaimTemplates {
		claims = append(claims, claim.Name+" "+*claim.Spec.StorageClassName+" "+claim.Spec.Resources.Requests.Storage().String())
	}
	assert.Equal(t, []string{"data-0 slow 50Gi", "data-1 slow 50Gi", "wal fast 1Gi"}, claims)
	assert.Subset(t, rendered.flags("tserver"), []string{
		"--fs_data_dirs=/var/lib/kudu/data-0/data,/var/lib/kudu/data-1/data", "--fs_wal_dir=/var/lib/kudu/wal/wal",
	})
}

package release

import (
	"testing"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func operationJob(t *testing.T, clusterSpec, operationSpec string) (*batchv1.Job, error) {
	t.Helper()
	source, err := BuiltInChart()
	require.NoError(t, err)
	spec, kuduCluster, operation := map[string]any{}, &v1alpha1.KuduCluster{}, &v1alpha1.KuduOperation{}
	kuduCluster.Name, kuduCluster.Namespace, operation.Name, operation.UID = "demo", "db", "demo-tserver", "0123456789"
	require.NoError(t, yaml.Unmarshal([]byte(clusterSpec), &spec))
	require.NoError(t, yaml.Unmarshal([]byte(clusterSpec), &kuduCluster.Spec))
	require.NoError(t, yaml.UnmarshalStrict([]byte(operationSpec), &operation.Spec))
	return OperationJob(source, spec, kuduCluster, operation, nil)
}

func TestAJobRunsOnceWithCredentialsAndPassesForNoServer(t *testing.T) {
	job, err := operationJob(t, `
commonLabels: {app.kubernetes.io/component: tserver, app.kubernetes.io/name: kudu-operator}
security: {kerberos: {realm: EXAMPLE.COM, keytabSecretName: keys, configMapName: krb5, users: [spark]}}
patches: [{target: {kind: Job}, patch: "spec: {backoffLimit: 5, template: {spec: {priorityClassName: low}}}"}]`,
		`{type: Job, job: {image: tools, args: ["{{ .Values }}"]}}`)
	require.NoError(t, err)
	pod := job.Spec.Template
	require.Equal(t, "demo-job-01234567", job.Name)
	require.Equal(t, map[string]string{"app.kubernetes.io/name": "kudu", "app.kubernetes.io/instance": "demo", "app.kubernetes.io/component": "operation"}, pod.Labels)
	require.True(t, *job.Spec.Suspend)
	require.Zero(t, *job.Spec.BackoffLimit)
	require.EqualValues(t, "File", pod.Spec.Containers[0].TerminationMessagePolicy)
	require.Equal(t, "low", pod.Spec.PriorityClassName)
	require.Empty(t, pod.Spec.Containers[0].Command)
	require.Equal(t, []string{"{{ .Values }}"}, pod.Spec.Containers[0].Args)
	require.Contains(t, pod.Spec.InitContainers[0].Image, "apache/kudu")
	require.Contains(t, pod.Spec.Containers[0].VolumeMounts[1].Name, "kerberos")
}

func TestAJobGainsNoPrivilege(t *testing.T) {
	for job, want := range map[string]string{
		`volumes: [{name: disk, hostPath: {path: /data}}]`: "baseline Pod Security",
		`env: [{name: KUDU_MASTERS, value: other}]`:        "KUDU_MASTERS",
	} {
		_, err := operationJob(t, "{}", `{type: Job, job: {image: tools, `+job+`}}`)
		require.ErrorContains(t, err, want)
	}
}

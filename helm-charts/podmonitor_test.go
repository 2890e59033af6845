package helmcharts_test

import (
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestThePodMonitorFollowsTheWebPortsSecurity(t *testing.T) {
	const wanted = "monitoring: {podMonitor: true, labels: {release: p}}\n"
	_, err := install{name: "demo", values: wanted}.render(t)
	require.ErrorContains(t, err, "monitoring.podMonitor")

	release := install{name: "demo", values: wanted + "security: {web: {tlsSecretName: tls}}", apiVersions: []string{"monitoring.coreos.com/v1/PodMonitor"}}
	var monitor monitoringv1.PodMonitor
	fields := release.mustRender(t)["PodMonitor/demo-kudu"].(*unstructured.Unstructured).Object
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, &monitor, true))
	require.Equal(t, "p", monitor.Labels["release"])
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	require.Equal(t, "https", endpoint.Scheme)
	require.Equal(t, "tls", endpoint.TLSConfig.CA.Secret.Name)
	require.Equal(t, "demo-master-0.db.svc.cluster.local", *endpoint.TLSConfig.ServerName)

	release.values = wanted + "security: {web: {spnego: true}, kerberos: {realm: R, keytabSecretName: s, configMapName: c, users: [spark]}}"
	_, err = release.render(t)
	require.ErrorContains(t, err, "Prometheus cannot log in")
}

package packages

import (
	"os"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
)

func TestEveryAlertLinksToItsOwnSectionOfTheTroubleshootingPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	require.NoError(t, err)
	all := kustomize(t, "monitoring")
	for _, name := range []string{"kudu-operator", "kudu-servers"} {
		rules := get[monitoringv1.PrometheusRule](t, all, "PrometheusRule/"+home+"/"+name).Spec.Groups[0].Rules
		require.NotEmpty(t, rules)
		for _, rule := range rules {
			require.Equal(t, "docs/troubleshooting.md#"+strings.ToLower(rule.Alert), rule.Annotations["runbook_url"])
			require.Contains(t, string(page), "\n### "+rule.Alert+"\n")
		}
	}
}

func TestChartRendersMonitoringOnlyWhereItsCRDsAre(t *testing.T) {
	const everything = "monitoring: {serviceMonitor: true, alerts: true, dashboard: true}"
	_, err := tryRender(t, everything)
	require.ErrorContains(t, err, "needs the Prometheus Operator's CRD")

	known := chartutil.DefaultCapabilities.APIVersions
	t.Cleanup(func() { chartutil.DefaultCapabilities.APIVersions = known })
	chartutil.DefaultCapabilities.APIVersions = append(chartutil.VersionSet{"monitoring.coreos.com/v1/ServiceMonitor", "monitoring.coreos.com/v1/PrometheusRule"}, known...)
	require.Subset(t, render(t, everything), kustomize(t, "monitoring"))

	rule := get[monitoringv1.PrometheusRule](t, render(t, "monitoring: {alerts: true, labels: {release: p}, docsURL: 'https://example.com/kudu/'}"), "PrometheusRule/"+home+"/kudu-operator")
	require.Equal(t, "p", rule.Labels["release"])
	require.Equal(t, "https://example.com/kudu/troubleshooting.md#kuduunavailable", rule.Spec.Groups[0].Rules[0].Annotations["runbook_url"])
}

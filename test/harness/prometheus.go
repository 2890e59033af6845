package harness

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ScrapeJob is a job in Prometheus's configuration.
type ScrapeJob map[string]any

// The Prometheus Operator does not run in the sandbox, so these functions translate the fields that the monitors use.
func scrapeJob(t *testing.T, role, namespace string, selector metav1.LabelSelector, portLabel, port string, relabelings []monitoringv1.RelabelConfig) ScrapeJob {
	labels, err := metav1.LabelSelectorAsSelector(&selector)
	require.NoError(t, err)
	return ScrapeJob{
		"job_name": role,
		"kubernetes_sd_configs": []ScrapeJob{{
			"role": role, "kubeconfig_file": os.Getenv("KUBECONFIG"), "namespaces": ScrapeJob{"names": []string{namespace}},
			"selectors": []ScrapeJob{{"role": role, "label": labels.String()}},
		}},
		"relabel_configs": relabel(append([]monitoringv1.RelabelConfig{
			{Action: "keep", SourceLabels: []monitoringv1.LabelName{monitoringv1.LabelName(portLabel)}, Regex: port},
			{Action: "replace", SourceLabels: []monitoringv1.LabelName{"__meta_kubernetes_namespace"}, TargetLabel: "namespace"},
			{Action: "replace", SourceLabels: []monitoringv1.LabelName{"__meta_kubernetes_pod_name"}, TargetLabel: "pod"},
		}, relabelings...)),
	}
}

func relabel(rules []monitoringv1.RelabelConfig) (translated []ScrapeJob) {
	for _, rule := range rules {
		one := ScrapeJob{"action": rule.Action, "source_labels": rule.SourceLabels, "target_label": rule.TargetLabel}
		if rule.Regex != "" {
			one["regex"] = rule.Regex
		}
		if rule.Replacement != nil {
			one["replacement"] = *rule.Replacement
		}
		translated = append(translated, one)
	}
	return translated
}

// PodMonitorJob scrapes what a PodMonitor names.
func PodMonitorJob(t *testing.T, monitor monitoringv1.PodMonitor) ScrapeJob {
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	job := scrapeJob(t, "pod", monitor.Namespace, monitor.Spec.Selector, "__meta_kubernetes_pod_container_port_name", *endpoint.Port, endpoint.RelabelConfigs)
	job["scheme"], job["metrics_path"], job["scrape_interval"] = endpoint.Scheme, endpoint.Path, endpoint.Interval
	job["metric_relabel_configs"] = relabel(endpoint.MetricRelabelConfigs)
	return job
}

// ServiceMonitorJob scrapes what a ServiceMonitor names, often enough to see a short step.
func ServiceMonitorJob(t *testing.T, monitor monitoringv1.ServiceMonitor, token string) ScrapeJob {
	endpoint := monitor.Spec.Endpoints[0]
	job := scrapeJob(t, "endpoints", monitor.Namespace, monitor.Spec.Selector, "__meta_kubernetes_endpoint_port_name", endpoint.Port, endpoint.RelabelConfigs)
	job["scheme"], job["metrics_path"], job["scrape_interval"], job["honor_labels"] = endpoint.Scheme, endpoint.Path, "500ms", endpoint.HonorLabels
	job["bearer_token"], job["tls_config"] = token, ScrapeJob{"insecure_skip_verify": endpoint.TLSConfig.InsecureSkipVerify}
	return job
}

// Prometheus is Debian's, running in the sandbox's network.
type Prometheus struct {
	address string
	started time.Time
}

// StartPrometheus runs Prometheus until the test ends.
func StartPrometheus(t *testing.T, jobs ...ScrapeJob) *Prometheus {
	t.Helper()
	config, err := json.Marshal(ScrapeJob{"scrape_configs": jobs})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "prometheus.yaml")
	require.NoError(t, os.WriteFile(file, config, 0o600))
	Promtool(t, "check", "config", file)
	p := &Prometheus{address: net.JoinHostPort(freePort(t)), started: time.Now()}
	Serve(t, Tool("prometheus/usr/bin/prometheus"), "--config.file="+file, "--storage.tsdb.path=data", "--web.listen-address="+p.address)
	return p
}

// Promtool runs promtool, which must succeed.
func Promtool(t *testing.T, args ...string) {
	t.Helper()
	Run(t, Tool("prometheus/usr/bin/promtool"), args...)
}

// Series returns the labels of what a query has yielded at any time since the start.
func (p *Prometheus) Series(query string) ([]map[string]string, error) {
	return p.ask("query_range", url.Values{"query": {query}, "start": {fmt.Sprint(p.started.Unix())}, "end": {fmt.Sprint(time.Now().Unix())}, "step": {"250ms"}})
}

// Now returns the labels of what a query yields now.
func (p *Prometheus) Now(query string) ([]map[string]string, error) {
	return p.ask("query", url.Values{"query": {query}})
}

func (p *Prometheus) ask(path string, form url.Values) (series []map[string]string, err error) {
	response, err := http.PostForm("http://"+p.address+"/api/v1/"+path, form)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct {
			Result []struct{ Metric map[string]string }
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	} else if answer.Error != "" {
		return nil, fmt.Errorf("%s: %s", form.Get("query"), answer.Error)
	}
	for _, one := range answer.Data.Result {
		series = append(series, one.Metric)
	}
	return series, nil
}

package harness

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ScrapeJob is a job in Prometheus's configuration.
type ScrapeJob map[string]any

// selected lists what a monitor selects. The Prometheus Operator does not run in the sandbox, and Debian's Prometheus
// cannot discover pods, so this file does both for the fields that the monitors use.
func selected(t *testing.T, namespace string, selector metav1.LabelSelector, into client.ObjectList) {
	labels, err := metav1.LabelSelectorAsSelector(&selector)
	require.NoError(t, err)
	require.NoError(t, Client(t).List(t.Context(), into, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: labels}))
}

var notInLabelName = regexp.MustCompile(`\W`)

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

// PodMonitorJob scrapes the pods that a PodMonitor selects now.
func PodMonitorJob(t *testing.T, monitor monitoringv1.PodMonitor) ScrapeJob {
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	var pods corev1.PodList
	var targets []ScrapeJob
	selected(t, monitor.Namespace, monitor.Spec.Selector, &pods)
	for _, pod := range pods.Items {
		labels := ScrapeJob{"namespace": pod.Namespace, "pod": pod.Name, "__meta_kubernetes_pod_name": pod.Name}
		for name, value := range pod.Labels {
			labels["__meta_kubernetes_pod_label_"+notInLabelName.ReplaceAllString(name, "_")] = value
		}
		for _, port := range pod.Spec.Containers[0].Ports {
			if port.Name == *endpoint.Port {
				targets = append(targets, ScrapeJob{"targets": []string{fmt.Sprintf("%s:%d", pod.Status.PodIP, port.ContainerPort)}, "labels": labels})
			}
		}
	}
	return ScrapeJob{
		"job_name": "pods", "static_configs": targets, "scheme": endpoint.Scheme, "metrics_path": endpoint.Path, "scrape_interval": endpoint.Interval,
		"relabel_configs": relabel(endpoint.RelabelConfigs), "metric_relabel_configs": relabel(endpoint.MetricRelabelConfigs),
	}
}

// ServiceMonitorJob scrapes the Service that a ServiceMonitor selects, often enough to see a short step.
func ServiceMonitorJob(t *testing.T, monitor monitoringv1.ServiceMonitor, token string) ScrapeJob {
	endpoint := monitor.Spec.Endpoints[0]
	var services corev1.ServiceList
	selected(t, monitor.Namespace, monitor.Spec.Selector, &services)
	require.Len(t, services.Items, 1)
	service := services.Items[0].Spec
	require.Equal(t, endpoint.Port, service.Ports[0].Name)
	target := ScrapeJob{"targets": []string{fmt.Sprintf("%s:%d", service.ClusterIP, service.Ports[0].Port)}, "labels": ScrapeJob{"namespace": monitor.Namespace}}
	return ScrapeJob{
		"job_name": "service", "static_configs": []ScrapeJob{target}, "scheme": endpoint.Scheme, "metrics_path": endpoint.Path, "scrape_interval": "1s",
		"relabel_configs": relabel(endpoint.RelabelConfigs), "honor_labels": endpoint.HonorLabels,
		"bearer_token": token, "tls_config": ScrapeJob{"insecure_skip_verify": endpoint.TLSConfig.InsecureSkipVerify},
	}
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
	return p.ask("query_range", url.Values{"query": {query}, "start": {fmt.Sprint(p.started.Unix())}, "end": {fmt.Sprint(time.Now().Unix())}, "step": {"1s"}})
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

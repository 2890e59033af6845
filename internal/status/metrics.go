package status

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

var conditionGauge = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
	Name: "kudu_cluster_condition",
	Help: "1 if a KuduCluster's condition is true, and otherwise 0.",
}, []string{"namespace", "name", "condition"})

// Export publishes a cluster's conditions as metrics.
func Export(key types.NamespacedName, status v1alpha1.KuduClusterStatus) {
	for _, condition := range status.Conditions {
		value := 0.0
		if condition.Status == metav1.ConditionTrue {
			value = 1
		}
		conditionGauge.WithLabelValues(key.Namespace, key.Name, condition.Type).Set(value)
	}
}

// Forget drops the metrics of a cluster that is gone.
func Forget(key types.NamespacedName) {
	conditionGauge.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
}

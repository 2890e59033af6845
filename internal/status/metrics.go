package status

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// The label is not "cluster", which many set-ups use for the Kubernetes cluster.
func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "kudu_cluster"}, labels...), nil)
}

var (
	conditionGauge   = gauge("kudu_cluster_condition", "1 if a KuduCluster's condition is true, and otherwise 0.", "condition", "reason")
	tabletsGauge     = gauge("kudu_cluster_tablets", "Tablets by health.", "health")
	serverUpGauge    = gauge("kudu_cluster_server_up", "0 if a server is down, and otherwise 1.", "server")
	replicasGauge    = gauge("kudu_cluster_server_replicas", "The tablet replicas on a tserver.", "server")
	leadersGauge     = gauge("kudu_cluster_server_leaders", "The tablets that a tserver leads.", "server")
	bytesGauge       = gauge("kudu_cluster_server_bytes", "The size on disk of a tserver's replicas.", "server")
	replicaSkewGauge = gauge("kudu_cluster_replica_skew", "The most replicas on a tserver, less the fewest.")
	leaderSkewGauge  = gauge("kudu_cluster_leader_skew", "The most leaders on a tserver, less the fewest.")
	stepSecondsGauge = gauge("kudu_cluster_step_seconds", "The time that the plan has been at its current step.", "operation", "step")
	stepDoneGauge    = gauge("kudu_cluster_step_items_done", "The moves, hand-offs or restarts that the current step has finished.", "operation", "step")
	stepItemsGauge   = gauge("kudu_cluster_step_items", "The moves, hand-offs or restarts of the current step in all.", "operation", "step")
	stepBytesGauge   = gauge("kudu_cluster_step_bytes_left", "The bytes that the current step has still to copy.", "operation", "step")
	lastBackupGauge  = gauge("kudu_cluster_last_backup_timestamp_seconds", "The point in time of the cluster's last good backup.")

	backupGoodGauge   = gauge("kudu_backup_last_success_timestamp_seconds", "The point in time of a KuduBackup's last good run.", "backup")
	backupNextGauge   = gauge("kudu_backup_next_timestamp_seconds", "When a KuduBackup's next run is due.", "backup")
	backupFailedGauge = gauge("kudu_backup_failed", "1 if a KuduBackup is refused or its latest finished run failed, and otherwise 0.", "backup")
)

// exporter turns the latest statuses into metrics when it is scraped, so no series outlives its server or step.
type exporter struct {
	mu       sync.Mutex
	clusters map[types.NamespacedName]exportedCluster
	backups  map[types.NamespacedName]*v1alpha1.KuduBackup
}

type exportedCluster struct {
	status          v1alpha1.KuduClusterStatus
	operation, step string
	progress        *v1alpha1.Progress
	stepSince       time.Time
}

var exported = &exporter{clusters: map[types.NamespacedName]exportedCluster{}, backups: map[types.NamespacedName]*v1alpha1.KuduBackup{}}

func init() { metrics.Registry.MustRegister(exported) }

func (e *exporter) locked(do func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	do()
}

// Export publishes a cluster's status as metrics.
func Export(key types.NamespacedName, status v1alpha1.KuduClusterStatus) {
	next := exportedCluster{status: *status.DeepCopy(), stepSince: time.Now()}
	if plan := next.status.Plan; plan != nil {
		if at := slices.IndexFunc(plan.Steps, func(step v1alpha1.Step) bool { return step.State != v1alpha1.StepDone }); at >= 0 {
			next.operation, next.step, next.progress = plan.Operation, plan.Steps[at].Name, plan.Steps[at].Progress
		}
	}
	exported.locked(func() {
		if last := exported.clusters[key]; last.operation == next.operation && last.step == next.step {
			next.stepSince = last.stepSince
		}
		exported.clusters[key] = next
	})
}

// Forget drops the metrics of a cluster that is gone.
func Forget(key types.NamespacedName) { exported.locked(func() { delete(exported.clusters, key) }) }

// ExportBackup publishes a KuduBackup's status as metrics.
func ExportBackup(backup *v1alpha1.KuduBackup) {
	exported.locked(func() {
		exported.backups[types.NamespacedName{Namespace: backup.Namespace, Name: backup.Name}] = backup.DeepCopy()
	})
}

// ForgetBackup drops the metrics of a KuduBackup that is gone.
func ForgetBackup(key types.NamespacedName) {
	exported.locked(func() { delete(exported.backups, key) })
}

// Describe sends nothing, which makes this an unchecked collector.
func (*exporter) Describe(chan<- *prometheus.Desc) {}

func (e *exporter) Collect(out chan<- prometheus.Metric) {
	of := func(namespace, cluster string) emit {
		return func(gauge *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, append([]string{namespace, cluster}, labels...)...)
		}
	}
	e.locked(func() {
		for key, cluster := range e.clusters {
			of(key.Namespace, key.Name).cluster(cluster)
		}
		for _, backup := range e.backups {
			of(backup.Namespace, backup.Spec.Cluster).backup(backup)
		}
	})
}

// emit sends one sample of one cluster.
type emit func(gauge *prometheus.Desc, value float64, labels ...string)

func (emit emit) cluster(c exportedCluster) {
	for _, condition := range c.status.Conditions {
		emit(conditionGauge, oneIf(condition.Status == metav1.ConditionTrue), condition.Type, condition.Reason)
	}
	if tablets := c.status.Tablets; tablets != nil {
		emit(tabletsGauge, float64(tablets.Healthy), "Healthy")
		emit(tabletsGauge, float64(tablets.UnderReplicated), "UnderReplicated")
		emit(tabletsGauge, float64(tablets.Unavailable), "Unavailable")
	}
	emit.servers(c.status.Servers)
	if c.step != "" {
		emit(stepSecondsGauge, time.Since(c.stepSince).Seconds(), c.operation, c.step)
	}
	if c.progress != nil {
		emit(stepDoneGauge, float64(c.progress.Done), c.operation, c.step)
		emit(stepItemsGauge, float64(c.progress.Total), c.operation, c.step)
		emit(stepBytesGauge, float64(c.progress.BytesLeft), c.operation, c.step)
	}
	if last := c.status.LastBackup; last != nil {
		emit(lastBackupGauge, float64(last.PointInTime.Unix()))
	}
}

func (emit emit) servers(servers []v1alpha1.ServerStatus) {
	var replicas, leaders []int32
	for _, server := range servers {
		emit(serverUpGauge, oneIf(server.State != "Down"), server.Name)
		if server.Replicas != nil && server.Leaders != nil && server.Bytes != nil {
			emit(replicasGauge, float64(*server.Replicas), server.Name)
			emit(leadersGauge, float64(*server.Leaders), server.Name)
			emit(bytesGauge, float64(*server.Bytes), server.Name)
			replicas, leaders = append(replicas, *server.Replicas), append(leaders, *server.Leaders)
		}
	}
	if len(replicas) > 0 {
		emit(replicaSkewGauge, float64(slices.Max(replicas)-slices.Min(replicas)))
		emit(leaderSkewGauge, float64(slices.Max(leaders)-slices.Min(leaders)))
	}
}

func (emit emit) backup(backup *v1alpha1.KuduBackup) {
	status := backup.Status
	// A failure counts until a run succeeds, also while the next one is under way.
	ended := slices.IndexFunc(status.Runs, func(run v1alpha1.SparkRun) bool { return run.State != v1alpha1.OperationRunning })
	emit(backupFailedGauge, oneIf(status.Phase == v1alpha1.OperationFailed || ended >= 0 && status.Runs[ended].State == v1alpha1.OperationFailed), backup.Name)
	if run := status.LastSuccess; run != nil {
		emit(backupGoodGauge, float64(run.CoveredUntil().Unix()), backup.Name)
	}
	if status.NextTime != nil {
		emit(backupNextGauge, float64(status.NextTime.Unix()), backup.Name)
	} else if len(status.Runs) == 0 && !backup.Spec.Suspend {
		// The first run is due at once, and may wait for ever, as for a cluster whose name is misspelt.
		emit(backupNextGauge, float64(backup.CreationTimestamp.Unix()), backup.Name)
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

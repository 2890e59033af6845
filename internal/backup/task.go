// Package backup decides when a KuduBackup or KuduRestore runs, and builds its Job. It does no I/O.
// What happens inside the Job is in driver/.
package backup

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
	_ "time/tzdata" // The operator's image has no zone files.

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Task is a KuduBackup or a KuduRestore, in the terms that they share.
type Task struct {
	Owner   metav1.Object
	Kind    string
	Cluster string
	Status  *v1alpha1.SparkStatus
	// Waiting says what the spec refers to that is not there yet.
	Waiting string
	// Invalid says why the spec cannot be run.
	Invalid error

	storage  v1alpha1.BackupStorage
	spark    v1alpha1.Spark
	request  request
	schedule cron.Schedule
	suspend  bool
}

// request is what the driver reads.
type request struct {
	Action string              `json:"action"`
	Root   string              `json:"root"`
	Tables v1alpha1.TableNames `json:"tables,omitempty"`
	Conf   map[string]string   `json:"conf"`

	FullEveryMs int64               `json:"fullEveryMs"`
	Retention   *v1alpha1.Retention `json:"retention,omitempty"`

	ID                 string                        `json:"id,omitempty"`
	PointInTimeMs      *int64                        `json:"pointInTimeMs,omitempty"`
	Rename             map[string]v1alpha1.TableName `json:"rename,omitempty"`
	TableSuffix        string                        `json:"tableSuffix,omitempty"`
	NewDatabaseName    string                        `json:"newDatabaseName,omitempty"`
	RemoveImpalaPrefix bool                          `json:"removeImpalaPrefix,omitempty"`
	SkipExisting       bool                          `json:"skipExisting,omitempty"`
}

// The values of request.Action, and of LabelAction.
const (
	actionBackup  = "backup"
	actionRestore = "restore"
)

// OfBackup returns the task of a KuduBackup.
func OfBackup(backup *v1alpha1.KuduBackup) *Task {
	spec := backup.Spec
	t := &Task{
		Owner: backup, Kind: "KuduBackup", Cluster: spec.Cluster, Status: &backup.Status.SparkStatus,
		storage: spec.Storage, spark: ptr.Deref(spec.Spark, v1alpha1.Spark{}), suspend: spec.Suspend,
		request: request{Action: actionBackup, Tables: spec.Tables, Retention: spec.Retention, FullEveryMs: ptr.Deref(spec.FullEvery, metav1.Duration{}).Milliseconds()},
	}
	if spec.Schedule != "" {
		var err error
		if t.schedule, err = parseSchedule(spec.Schedule); err != nil {
			t.Invalid = fmt.Errorf("spec.schedule is not valid: %w. Write five cron fields, such as 0 2 * * *", err)
		}
	}
	return t
}

func parseSchedule(text string) (cron.Schedule, error) {
	// The library panics on this.
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		return nil, errors.New("it has only a time zone")
	}
	schedule, err := cron.ParseStandard(text)
	if err == nil && schedule.Next(time.Unix(0, 0)).IsZero() {
		err = errors.New("that day never comes")
	}
	return schedule, err
}

// OfRestore returns the task of a KuduRestore. source is the KuduBackup that it names, or nil if there is none.
func OfRestore(restore *v1alpha1.KuduRestore, source *v1alpha1.KuduBackup) *Task {
	spec := *restore.Spec.DeepCopy()
	t := &Task{Owner: restore, Kind: "KuduRestore", Cluster: spec.Cluster, Status: &restore.Status}
	if source != nil {
		spec.Storage, spec.Spark = &source.Spec.Storage, cmp.Or(spec.Spark, source.Spec.Spark)
		if len(spec.Tables) == 0 {
			spec.Tables = source.Spec.Tables
		}
		if last := source.Status.LastSuccess; last != nil && last.Location == location(source.Spec.Storage) {
			// The time of a run's end finds its backups too, and no later ones.
			spec.PointInTime = cmp.Or(spec.PointInTime, last.PointInTime, last.EndTime)
		}
		if spec.PointInTime == nil {
			t.Waiting = fmt.Sprintf("KuduBackup %q has no good run yet. To restore what its location holds all the same, set pointInTime", spec.Backup)
		}
	} else if spec.Backup != "" {
		t.Waiting = fmt.Sprintf("There is no KuduBackup %q in this namespace. Its backups can also be named by storage", spec.Backup)
	}
	t.storage, t.spark = ptr.Deref(spec.Storage, v1alpha1.BackupStorage{}), ptr.Deref(spec.Spark, v1alpha1.Spark{})
	// It is in the names of unfinished tables, which a later run drops, so its form must stay.
	id := fmt.Sprintf("%.6x", sha256.Sum256([]byte(restore.UID)))
	t.request = request{
		Action: actionRestore, Tables: spec.Tables, ID: id, Rename: spec.Rename, TableSuffix: spec.TableSuffix,
		NewDatabaseName: spec.NewDatabaseName, RemoveImpalaPrefix: spec.RemoveImpalaPrefix, SkipExisting: spec.SkipExisting,
	}
	if spec.PointInTime != nil {
		t.request.PointInTimeMs = new(spec.PointInTime.UnixMilli())
	}
	return t
}

func location(storage v1alpha1.BackupStorage) string {
	if storage.S3 != nil {
		return "s3://" + path.Join(storage.S3.Bucket, storage.Path)
	}
	return "claim://" + path.Join(storage.Claim, storage.Path)
}

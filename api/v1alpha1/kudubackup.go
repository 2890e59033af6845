package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func init() { register(&KuduBackup{}, &KuduBackupList{}) }

// KuduBackup backs up tables with Apache's Spark job, once or on a schedule. Deleting it deletes no backup.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Last Good",type=date,JSONPath=`.status.lastSuccess.pointInTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9][-a-z0-9]{0,47}$')",message="metadata.name is part of the names of Jobs: use at most 48 lower-case letters, digits and hyphens"
type KuduBackup struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to back up, where to, and when.
	Spec KuduBackupSpec `json:"spec"`

	// The latest runs.
	// +optional
	Status KuduBackupStatus `json:"status,omitzero"`
}

// KuduBackupList is a list of KuduBackups.
//
// +kubebuilder:object:root=true
type KuduBackupList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []KuduBackup `json:"items"`
}

// KuduBackupSpec says what to back up, where to, and when.
type KuduBackupSpec struct {
	// The name of a KuduCluster in this namespace.
	// +kubebuilder:validation:MaxLength=31
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]{0,29}[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cluster cannot be changed. Create another KuduBackup"
	Cluster string `json:"cluster"`

	// The tables to back up. Without any, every table that exists at the time of a run.
	Tables TableNames `json:"tables,omitempty"`

	// Where the backups go. A location holds those of one cluster.
	Storage BackupStorage `json:"storage"`

	// When to run again after the first run, which starts at once: five cron fields, or a word such as @daily. It is
	// in UTC, unless it starts with a zone, as in CRON_TZ=Europe/Paris 0 2 * * *.
	// +kubebuilder:validation:MaxLength=200
	Schedule string `json:"schedule,omitempty"`

	// Starts no further run. One that has started goes on.
	Suspend bool `json:"suspend,omitempty"`

	// A table gets a full backup when its last one is this old, and otherwise an incremental one. With 0s, every backup is full.
	// +kubebuilder:default="168h"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms]){1,3}$`
	FullEvery *metav1.Duration `json:"fullEvery,omitempty"`

	// Which backups are kept. Without it, all are. Of KuduBackups that share a location, the one that keeps most decides.
	Retention *Retention `json:"retention,omitempty"`

	// How Spark runs.
	Spark *Spark `json:"spark,omitempty"`
}

// Retention deletes whole chains, each a full backup with its incremental ones. A chain stays while either field wants it.
// +kubebuilder:validation:MinProperties=1
type Retention struct {
	// Keeps this many of each table's newest chains. The newest is always kept.
	// +kubebuilder:validation:Minimum=1
	Chains int32 `json:"chains,omitempty"`

	// Keeps what it takes to restore to any time in this many past days.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=36500
	Days int32 `json:"days,omitempty"`
}

// KuduBackupStatus holds the latest runs.
type KuduBackupStatus struct {
	SparkStatus `json:",inline"`

	// The latest run that backed up every table.
	// +optional
	LastSuccess *SparkRun `json:"lastSuccess,omitempty"`
	// When the schedule starts the next run.
	// +optional
	NextTime *metav1.Time `json:"nextTime,omitempty"`
}

// LastBackup is a cluster's last good backup.
type LastBackup struct {
	// The KuduBackup that made it.
	Name string `json:"name"`
	// The moment whose rows it holds.
	PointInTime metav1.Time `json:"pointInTime"`
}

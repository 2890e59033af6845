package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func init() { register(&KuduRestore{}, &KuduRestoreList{}) }

// KuduRestore creates tables from backups with Apache's Spark job. It never overwrites a table.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9][-a-z0-9]{0,47}$')",message="metadata.name is part of the names of Jobs: use at most 48 lower-case letters, digits and hyphens"
type KuduRestore struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to restore, from where, and under which names. An edit repeats a restore that has failed.
	Spec KuduRestoreSpec `json:"spec"`

	// The latest attempts.
	// +optional
	Status SparkStatus `json:"status,omitzero"`
}

// KuduRestoreList is a list of KuduRestores.
//
// +kubebuilder:object:root=true
type KuduRestoreList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []KuduRestore `json:"items"`
}

// KuduRestoreSpec says what to restore, from where, and under which names.
// +kubebuilder:validation:XValidation:rule="has(self.backup) != has(self.storage)",message="set either backup or storage"
type KuduRestoreSpec struct {
	// The name of the KuduCluster in this namespace that gets the tables.
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]{0,29}[a-z0-9])?$`
	Cluster string `json:"cluster"`

	// A KuduBackup in this namespace. It supplies the storage, and the defaults of tables, pointInTime and spark.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9]{0,47}$`
	Backup string `json:"backup,omitempty"`

	// Where the backups are, if no KuduBackup is named.
	Storage *BackupStorage `json:"storage,omitempty"`

	// The tables to restore, by the names that they had at that time. Without any, all that had not been dropped.
	Tables TableNames `json:"tables,omitempty"`

	// Each table comes from its newest backup at or before this time, such as 2030-01-31T02:00:00Z. The default is
	// the KuduBackup's last good run, or with storage the newest backup.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])$`
	PointInTime *metav1.Time `json:"pointInTime,omitempty"`

	// New names for single tables, by their names in the backup. It wins over the three fields below.
	// +kubebuilder:validation:MaxProperties=100
	Rename map[string]TableName `json:"rename,omitempty"`

	// Is added to the name of each table.
	// +kubebuilder:validation:MaxLength=100
	TableSuffix string `json:"tableSuffix,omitempty"`

	// Replaces the database in names of the form database.table, and is added to other names.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_]{0,128}$`
	NewDatabaseName string `json:"newDatabaseName,omitempty"`

	// Removes impala:: from the names, for a cluster that uses the Hive Metastore.
	RemoveImpalaPrefix bool `json:"removeImpalaPrefix,omitempty"`

	// Leaves out the tables whose new name is taken. Otherwise such a table fails the restore before it writes anything.
	SkipExisting bool `json:"skipExisting,omitempty"`

	// How Spark runs.
	Spark *Spark `json:"spark,omitempty"`
}

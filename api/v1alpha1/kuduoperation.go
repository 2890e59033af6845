package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func init() { register(&KuduOperation{}, &KuduOperationList{}) }

// KuduOperation is a request that is carried out once on a KuduCluster in the same namespace, and then stays as its
// record. Only cancel and ttlSecondsAfterFinished can be edited.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=kuduop
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
type KuduOperation struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to do.
	Spec KuduOperationSpec `json:"spec"`

	// How far it has come.
	// +optional
	Status KuduOperationStatus `json:"status,omitzero"`
}

// KuduOperationList is a list of KuduOperations.
//
// +kubebuilder:object:root=true
type KuduOperationList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []KuduOperation `json:"items"`
}

// KuduOperationSpec is what to do, and to which cluster.
// +kubebuilder:validation:XValidation:rule="(!has(self.restart) || self.type == 'Restart') && (!has(self.check) || self.type == 'Check')",message="restart goes only with type Restart, and check only with type Check"
// +kubebuilder:validation:XValidation:rule="has(self.replace) == (self.type == 'Replace')",message="type Replace needs replace.uuid, and no other type uses it"
// +kubebuilder:validation:XValidation:rule="has(self.job) == (self.type == 'Job')",message="type Job needs job, and no other type uses it"
// +kubebuilder:validation:XValidation:rule="self.cluster == oldSelf.cluster && self.type == oldSelf.type && has(self.restart) == has(oldSelf.restart) && has(self.check) == has(oldSelf.check)",message="only cancel and ttlSecondsAfterFinished can be edited, because an operation runs once. Create another KuduOperation"
type KuduOperationSpec struct {
	// The name of the KuduCluster.
	// +kubebuilder:validation:MaxLength=31
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Cluster string `json:"cluster"`

	// Restart restarts servers, one at a time. Rebalance evens out replicas and leaders. Replace gives a server new,
	// empty disks. Check runs ksck. Job runs a container of your own.
	Type OperationType `json:"type"`

	// What a Restart restarts. Without it, every server.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="it cannot be edited, because an operation runs once. Create another KuduOperation"
	Restart *RestartRequest `json:"restart,omitempty"`

	// The server that a Replace rebuilds.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="it cannot be edited, because an operation runs once. Create another KuduOperation"
	Replace *ReplaceRequest `json:"replace,omitempty"`

	// What a Check checks. Without it, every table, with checksums.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="it cannot be edited, because an operation runs once. Create another KuduOperation"
	Check *CheckRequest `json:"check,omitempty"`

	// The container that a Job runs.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="it cannot be edited, because an operation runs once. Create another KuduOperation"
	Job *JobRequest `json:"job,omitempty"`

	// Ends the operation as soon as that is safe. What it has done stays done.
	Cancel bool `json:"cancel,omitempty"`

	// Deletes the KuduOperation this long after it has finished. Leave it out under GitOps, which would create the
	// object again, and so ask for another run.
	// +kubebuilder:validation:Minimum=0
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
}

// OperationType says what a KuduOperation does.
// +kubebuilder:validation:Enum=Restart;Rebalance;Replace;Check;Job
type OperationType string

// The types of operation.
const (
	OperationRestart   OperationType = "Restart"
	OperationRebalance OperationType = "Rebalance"
	OperationReplace   OperationType = "Replace"
	OperationCheck     OperationType = "Check"
	OperationJob       OperationType = "Job"
)

// RunsAsJob tells the types that run in a pod from those that are plans of the operator.
func (t OperationType) RunsAsJob() bool { return t == OperationCheck || t == OperationJob }

// RestartRequest selects the servers to restart.
// +kubebuilder:validation:XValidation:rule="!has(self.role) || !has(self.server)",message="give restart.role or restart.server, and not both"
type RestartRequest struct {
	// Only the servers of this role.
	// +kubebuilder:validation:Enum=master;tserver
	Role string `json:"role,omitempty"`

	// Only the server with this pod name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*-[0-9]+$`
	Server string `json:"server,omitempty"`
}

// ReplaceRequest names a server by the identity that its disks hold.
type ReplaceRequest struct {
	// The server's UUID, from the cluster's status.servers. New disks bring a new UUID, so a repeated request does nothing.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{32}$`
	UUID string `json:"uuid"`
}

// CheckRequest configures kudu cluster ksck.
type CheckRequest struct {
	// The tables to check, as names or as patterns with * and ?. Without it, every table.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:Pattern=`^[^,\x00-\x1f]+$`
	// +listType=atomic
	Tables []string `json:"tables,omitempty"`

	// Reads every row of every replica, and compares their checksums.
	// +kubebuilder:default=true
	Checksums *bool `json:"checksums,omitempty"`
}

// JobRequest is a container that runs once, with the master addresses in KUDU_MASTERS.
// +kubebuilder:validation:XValidation:rule="has(self.image) || has(self.command)",message="job needs a command to run in the cluster's Kudu image, or an image of its own"
type JobRequest struct {
	// The container's image. Without it, the cluster's Kudu image.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`
	Image string `json:"image,omitempty"`

	// The program and its arguments. No shell is involved, but Kubernetes expands $(KUDU_MASTERS).
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Command []string `json:"command,omitempty"`

	// Further arguments.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Args []string `json:"args,omitempty"`

	// Further environment variables.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Env []corev1.EnvVar `json:"env,omitempty"`

	// The container's requests and limits. Without it, those of the chart's own Jobs.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Further volumes.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// Where those volumes are mounted.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// Fails the operation if it has not finished after this long.
	// +kubebuilder:validation:Minimum=1
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
}

package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Pool is a group of tablet servers with settings of its own. It has no defaults, so that it inherits what it leaves out.
// +kubebuilder:validation:XValidation:rule="has(self.zone) == has(oldSelf.zone) && (!has(self.zone) || self.zone == oldSelf.zone)",message="a pool's zone cannot be set, changed or removed later, because its disks stay where they are. Add a pool in the new zone, and remove this one"
// +kubebuilder:validation:XValidation:rule="self.?storage.?storageClassName.hasValue() == oldSelf.?storage.?storageClassName.hasValue() && (!self.?storage.?storageClassName.hasValue() || self.storage.storageClassName == oldSelf.storage.storageClassName) && self.?storage.?wal.?storageClassName.hasValue() == oldSelf.?storage.?wal.?storageClassName.hasValue()",message="a pool's storageClassName cannot be set, changed or removed later, because existing claims keep their class. Add a pool with the new class, and remove this one"
// +kubebuilder:validation:XValidation:rule="self.?storage.?dataDisks.hasValue() == oldSelf.?storage.?dataDisks.hasValue() && (!self.?storage.?dataDisks.hasValue() || self.storage.dataDisks == oldSelf.storage.dataDisks) && self.?storage.?accessModes.hasValue() == oldSelf.?storage.?accessModes.hasValue() && (!self.?storage.?accessModes.hasValue() || self.storage.accessModes == oldSelf.storage.accessModes)",message="a pool's dataDisks and accessModes cannot be set, changed or removed later, because they are stored with the data. Add a pool with the new ones, and remove this one"
type Pool struct {
	// The number of tablet servers in the pool.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas int32 `json:"replicas"`

	// Keeps the pods on nodes with this topology.kubernetes.io/zone label, and tells Kudu that they are there. It
	// cannot be changed.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Zone string `json:"zone,omitempty"`

	// Merged over tserver.storage. Only the sizes can be changed.
	Storage *PoolStorage `json:"storage,omitempty"`

	// Replaces tserver.resources.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Merged over tserver.flags.
	Flags Flags `json:"flags,omitempty"`

	// Merged over tserver.nodeSelector.
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Replaces tserver.tolerations.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitzero"`

	// Replaces tserver.affinity.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// Replaces tserver.topologySpreadConstraints.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitzero"`

	// Replaces tserver.priorityClassName.
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName *string `json:"priorityClassName,omitempty"`

	// Merged over tserver.podLabels.
	// +kubebuilder:validation:MaxProperties=64
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// Merged over tserver.podAnnotations.
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`
}

// The rule on size avoids string(self) and type(self) == int, which in 16 pools are over the cost budget of Kubernetes 1.30.

// PoolStorage describes how a pool's claims differ from those of tserver.storage.
type PoolStorage struct {
	// The size of each data claim. The operator expands the claims when it is raised, and refuses to shrink them.
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 1048576 : quantity(self).compareTo(quantity('1Mi')) >= 0",message="size is below 1Mi: give it a unit, as in 50Gi"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	Size *resource.Quantity `json:"size,omitempty"`

	// The number of data claims of each server.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	DataDisks int32 `json:"dataDisks,omitempty"`

	// A claim of its own for the write-ahead log and the tablet metadata.
	WAL *WALStorage `json:"wal,omitempty"`

	// The StorageClass. An empty string binds to volumes that have none.
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// The access modes of the claims.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:items:Enum=ReadWriteOnce;ReadWriteOncePod;ReadWriteMany
	AccessModes []corev1.PersistentVolumeAccessMode `json:"accessModes,omitempty"`
}

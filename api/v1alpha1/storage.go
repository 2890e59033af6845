package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// MasterStorage describes a master's claim.
type MasterStorage struct {
	// The size of the claim. The operator expands the claims when it is raised, and refuses to shrink them.
	// +optional
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('1Mi')) >= 0",message="size is below 1Mi: give it a unit, as in 50Gi"
	Size resource.Quantity `json:"size,omitzero"`

	Claim `json:",inline"`
}

// TServerStorage describes a tablet server's claims.
// +kubebuilder:validation:XValidation:rule="has(self.wal) == has(oldSelf.wal)",fieldPath=".wal",message="a WAL disk cannot be added or removed, because Kudu cannot move its log. Keep the old layout, and move the data to a pool with the new one"
type TServerStorage struct {
	// The size of each data claim. The operator expands the claims when it is raised, and refuses to shrink them.
	// +optional
	// +kubebuilder:default="50Gi"
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('1Mi')) >= 0",message="size is below 1Mi: give it a unit, as in 50Gi"
	Size resource.Quantity `json:"size,omitzero"`

	// The number of data claims of each server.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="dataDisks cannot be changed, because the disk layout is stored with the data. Keep the old number, and move the data to a pool with the new one"
	DataDisks int32 `json:"dataDisks,omitempty"`

	// Gives the write-ahead log and the tablet metadata a claim of their own. Without it they share the first data claim.
	WAL *WALStorage `json:"wal,omitempty"`

	Claim `json:",inline"`
}

// Claim holds the settings that the data claims of both roles have in common.
// +kubebuilder:validation:XValidation:rule="has(self.storageClassName) == has(oldSelf.storageClassName) && (!has(self.storageClassName) || self.storageClassName == oldSelf.storageClassName)",message="storageClassName cannot be set, changed or removed later, because existing claims keep their class. Keep it as it was; tablet servers can move their data to a pool with another class"
type Claim struct {
	// The StorageClass. Without it Kubernetes uses its default class; an empty string binds to volumes that have none.
	// The file system must support hole punching, as ext4 and XFS do.
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// The access modes of the claims.
	// +kubebuilder:default={ReadWriteOnce}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=3
	// +kubebuilder:validation:items:Enum=ReadWriteOnce;ReadWriteOncePod;ReadWriteMany
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="accessModes cannot be changed, because existing claims keep theirs. Keep the old list; tablet servers can move their data to a pool with other modes"
	AccessModes []corev1.PersistentVolumeAccessMode `json:"accessModes,omitempty"`
}

// The rule on size avoids string(self) and type(self) == int, which in 16 pools are over the cost budget of Kubernetes 1.30.

// WALStorage describes the claim of a tablet server's write-ahead log.
// +kubebuilder:validation:XValidation:rule="has(self.storageClassName) == has(oldSelf.storageClassName) && (!has(self.storageClassName) || self.storageClassName == oldSelf.storageClassName)",message="storageClassName cannot be set, changed or removed later, because existing claims keep their class. Keep it as it was; tablet servers can move their data to a pool with another class"
type WALStorage struct {
	// The size of the claim. The operator expands the claims when it is raised, and refuses to shrink them.
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 1048576 : quantity(self).compareTo(quantity('1Mi')) >= 0",message="size is below 1Mi: give it a unit, as in 50Gi"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	Size resource.Quantity `json:"size"`

	// The StorageClass. Without it, that of the data claims.
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`
}

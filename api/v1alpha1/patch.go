package v1alpha1

// Patch edits rendered objects. It cannot add or rename one, or undo a safety rule.
type Patch struct {
	// The objects to edit.
	Target PatchTarget `json:"target"`

	// YAML or JSON: a map for a strategic merge patch, or a list of operations for a JSON patch.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Patch string `json:"patch"`
}

// PatchTarget selects rendered objects.
type PatchTarget struct {
	// The objects' kind.
	// +kubebuilder:validation:Enum=StatefulSet;Service;ConfigMap;ServiceAccount;PodDisruptionBudget;NetworkPolicy;Ingress;Job
	Kind string `json:"kind"`

	// One object's name. Without it, every object of that kind is edited.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`
}

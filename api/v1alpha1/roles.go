package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Master describes the masters.
type Master struct {
	// The number of masters. Three survive the loss of one, and five the loss of two. The operator adds and removes
	// them one at a time; the chart alone refuses a change.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Enum=1;3;5
	Replicas int32 `json:"replicas,omitempty"`

	// Each master's disk. Only its size can be changed.
	// +optional
	// +kubebuilder:default={}
	Storage MasterStorage `json:"storage,omitzero"`

	// The ports that each master listens on.
	// +optional
	// +kubebuilder:default={}
	Ports MasterPorts `json:"ports,omitzero"`

	Server `json:",inline"`
}

// TServer describes the tablet servers.
// +kubebuilder:validation:XValidation:rule="self.?replicas.orValue(3) > 0 || has(self.pools) && self.pools.exists(name, self.pools[name].replicas > 0)",fieldPath=".replicas",message="a cluster needs a tablet server: raise this, or the replicas of a pool. To stop every pod, set hibernated"
// +kubebuilder:validation:XValidation:rule="self.?storage.?wal.hasValue() || !has(self.pools) || !has(oldSelf.pools) || self.pools.all(name, !(name in oldSelf.pools) || self.pools[name].?storage.?wal.hasValue() == oldSelf.pools[name].?storage.?wal.hasValue())",fieldPath=".pools",message="a WAL disk cannot be added or removed, because Kudu cannot move its log. Add a pool with the new layout, and remove the old one"
// +kubebuilder:validation:XValidation:rule="!has(self.pools) || self.?replicas.orValue(3) + self.pools.map(name, self.pools[name].replicas).sum() <= 1000",fieldPath=".replicas",message="a cluster may have 1000 tablet servers in all: lower this, or the replicas of a pool"
type TServer struct {
	// The number of tablet servers outside any pool, which may be 0 if there are pools. The operator, or the chart's
	// hooks, move the data to match. Tables get one replica by default while there are fewer than three tablet servers
	// in all, and three otherwise.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas int32 `json:"replicas"`

	// Further groups of tablet servers by name, each with its own count, disks, resources and zone. A pool inherits
	// what it leaves out from the fields here. Removing one drains it. A name is a lower-case letter and up to 11 more
	// letters or digits.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[a-z][a-z0-9]{0,11}$') && !(name in ['ui', 'default', 'master', 'tserver', 'true', 'false']))",message="a pool's name is part of its servers' host names: use a lower-case letter and up to 11 more letters or digits, but not ui, default, master, tserver, true or false. Quote a name such as y or no, which YAML reads as true or false"
	Pools map[string]Pool `json:"pools,omitempty"`

	// Tells Kudu the topology.kubernetes.io/zone label of each tablet server's node, so that it spreads every tablet
	// over zones. A pool's zone is told either way. The chart alone ignores it.
	// +kubebuilder:default=true
	ZonesFromNodes *bool `json:"zonesFromNodes,omitempty"`

	// With the chart alone and tablet servers in several groups, the one pool whose pods restart to take a change, or
	// default for those outside any pool. The others wait for their turn. The operator ignores it.
	// +kubebuilder:validation:Pattern=`^([a-z][a-z0-9]{0,11})?$`
	RollingPool string `json:"rollingPool,omitempty"`

	// Each tablet server's disks. Only their sizes can be changed.
	// +optional
	// +kubebuilder:default={}
	Storage TServerStorage `json:"storage,omitzero"`

	// The ports that each tablet server listens on.
	// +optional
	// +kubebuilder:default={}
	Ports TServerPorts `json:"ports,omitzero"`

	Server `json:",inline"`
}

// Server holds the settings that masters and tablet servers have in common.
type Server struct {
	// CPU and memory of Kudu's container. Left empty, a master gets 100m and 1Gi, and a tablet server 250m and 2Gi; the
	// memory is also added when only CPU is given. Kudu's memory limit and block cache follow the memory limit, or the
	// request if there is no limit.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// Kudu flags by name for this role. They win over the top-level flags.
	Flags Flags `json:"flags,omitempty"`

	// How this role's web UI is published.
	// +optional
	// +kubebuilder:default={}
	UI UI `json:"ui,omitzero"`

	// Labels that a node must have to run these pods.
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Taints that these pods tolerate.
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// The pods' affinity rules.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// Replaces the default, which spreads the pods over nodes and zones where it can. A constraint without a
	// labelSelector counts the pods of the same StatefulSet.
	// +kubebuilder:validation:MaxItems=64
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// The pods' PriorityClass.
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// Further labels for the pods. They cannot replace the selector labels.
	// +kubebuilder:validation:MaxProperties=64
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// Further annotations for the pods.
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// Merged over the default, which runs as user, group and fsGroup 1000 (on OpenShift, as the platform chooses).
	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`

	// Merged over the default of the chart's containers, which have a read-only root and no capabilities.
	SecurityContext *corev1.SecurityContext `json:"securityContext,omitempty"`

	// Further environment variables for Kudu's container.
	// +kubebuilder:validation:MaxItems=256
	ExtraEnv []corev1.EnvVar `json:"extraEnv,omitempty"`

	// Further volumes for the pods.
	// +kubebuilder:validation:MaxItems=64
	ExtraVolumes []corev1.Volume `json:"extraVolumes,omitempty"`

	// Further mounts for Kudu's container.
	// +kubebuilder:validation:MaxItems=64
	ExtraVolumeMounts []corev1.VolumeMount `json:"extraVolumeMounts,omitempty"`

	// Containers that run before Kudu starts.
	// +kubebuilder:validation:MaxItems=64
	InitContainers []corev1.Container `json:"initContainers,omitempty"`

	// Containers that run beside Kudu.
	// +kubebuilder:validation:MaxItems=64
	Sidecars []corev1.Container `json:"sidecars,omitempty"`
}

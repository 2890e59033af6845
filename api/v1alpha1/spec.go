package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// KuduClusterSpec is the cluster that is wanted, and the values of the chart.
// +kubebuilder:validation:XValidation:rule="(self.?security.?kerberos.hasValue() ? self.security.kerberos.realm : '-') == (oldSelf.?security.?kerberos.hasValue() ? oldSelf.security.kerberos.realm : '-') || self.hibernated && oldSelf.hibernated",message="Kerberos can be turned on or off, or its realm changed, only while the cluster is hibernated, because old and new servers could not talk to each other. Set hibernated to true, wait for the pods to go, make this change, and then set it to false"
// +kubebuilder:validation:XValidation:rule="self.?external.?type.orValue('None') == 'None' || self.?external.?allowUnauthenticated.orValue(false) || self.?security.?kerberos.hasValue()",message="external.type would make everyone who reaches those addresses a superuser. Set security.kerberos, or accept that with external.allowUnauthenticated: true"
// +kubebuilder:validation:XValidation:rule="self.?master.?ui.optMap(ui, ui.type == 'ClusterIP' && !has(ui.ingress) && !has(ui.route)).orValue(true) && self.?tserver.?ui.optMap(ui, ui.type == 'ClusterIP' && !has(ui.ingress) && !has(ui.route)).orValue(true) || self.?external.?allowUnauthenticated.orValue(false) || self.?security.?web.?spnego.orValue(false)",message="a published web UI would show schemas, flags and logs with no login. Set security.web.spnego, or accept that with external.allowUnauthenticated: true"
type KuduClusterSpec struct {
	// The Kudu image that every server runs.
	// +optional
	// +kubebuilder:default={}
	Image Image `json:"image,omitzero"`

	// Where Kudu gets its time from.
	// +optional
	// +kubebuilder:default={}
	Clock Clock `json:"clock,omitzero"`

	// The DNS domain of the Kubernetes cluster. It is part of every server's stored address, so it cannot be changed.
	// +kubebuilder:default="cluster.local"
	// +kubebuilder:validation:MaxLength=120
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="clusterDomain cannot be changed, because Kudu stores each server's address. Keep the old value, or create a new cluster and copy the tables with 'kudu table copy'"
	ClusterDomain string `json:"clusterDomain,omitempty"`

	// Kudu flags by name, for masters and tablet servers. A role's own flags win. Values are strings, numbers or
	// booleans. Flags for addresses, ports, directories and the time source are refused: other fields set those.
	Flags Flags `json:"flags,omitempty"`

	// The masters, which keep the catalog of tables.
	// +optional
	// +kubebuilder:default={}
	Master Master `json:"master,omitzero"`

	// The tablet servers, which keep the rows.
	// +optional
	// +kubebuilder:default={}
	TServer TServer `json:"tserver,omitzero"`

	// Kerberos, and HTTPS for the web UIs. RPC is encrypted either way.
	// +optional
	Security Security `json:"security,omitzero"`

	// Who may connect. Without Kerberos, Kudu treats anyone who can connect as a superuser.
	// +optional
	// +kubebuilder:default={}
	NetworkPolicy NetworkPolicy `json:"networkPolicy,omitzero"`

	// Addresses for clients outside Kubernetes.
	// +optional
	// +kubebuilder:default={}
	External External `json:"external,omitzero"`

	// Settings for the pods of all Jobs.
	// +optional
	Jobs Jobs `json:"jobs,omitzero"`

	// How Prometheus scrapes the servers.
	// +optional
	// +kubebuilder:default={}
	Monitoring Monitoring `json:"monitoring,omitzero"`

	// How the data is evened out. The chart alone honours enabled, and always uses Kudu's rebalancer.
	// +optional
	// +kubebuilder:default={}
	Rebalance Rebalance `json:"rebalance,omitzero"`

	// Makes the operator apply nothing, while it keeps reporting and lets Kudu heal. The chart alone ignores it.
	// +kubebuilder:default=false
	Paused bool `json:"paused,omitempty"`

	// Stops every pod, and keeps every disk and address.
	// +kubebuilder:default=false
	Hibernated bool `json:"hibernated,omitempty"`

	// The pod name of one server that runs with its disks but without Kudu, so that tools such as kudu fs check can be
	// run in it. The pod's log says how. With the chart alone, it takes effect once that pod is deleted.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^([a-z][-a-z0-9]*-(master|tserver|tserver-[a-z][a-z0-9]*)-(0|[1-9][0-9]*))?$`
	Suspend string `json:"suspend,omitempty"`

	// One safety rule that no longer blocks restarts, at the price of an outage. Remove it afterwards. The chart alone
	// ignores it.
	OverrideRule RestartRule `json:"overrideRule,omitempty"`

	// Rebuilds a server elsewhere, with empty disks, when its local volume is tied to a deleted or cordoned node. The
	// chart alone ignores it.
	// +kubebuilder:default=false
	RebuildOnLostNode bool `json:"rebuildOnLostNode,omitempty"`

	// What deleting the KuduCluster does: Retain keeps the claims, Delete deletes them, and Forbid refuses the deletion.
	// The chart alone always keeps them.
	// +kubebuilder:default=Retain
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Takes over the Helm release of the same name that was made from the chart alone, if this spec renders the same
	// objects. No pod restarts. The chart alone ignores it.
	// +kubebuilder:default=false
	Adopt bool `json:"adopt,omitempty"`

	// Edits to the rendered objects, in order, for what no other field covers. The chart alone refuses them.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Patches []Patch `json:"patches,omitempty"`

	// Labels for every object and pod, but not for claims. They cannot replace the chart's own.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.map(key, size(key) + size(self[key])).sum() <= 4096",message="these are copied to every server's Service, so keys and values may have 4096 characters in all"
	CommonLabels map[string]string `json:"commonLabels,omitempty"`

	// Annotations for every object, but not for pods or claims.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.map(key, size(key) + size(self[key])).sum() <= 4096",message="these are copied to every server's Service, so keys and values may have 4096 characters in all"
	CommonAnnotations map[string]string `json:"commonAnnotations,omitempty"`

	// The identity of the pods. Its token is not mounted.
	// +optional
	ServiceAccount ServiceAccount `json:"serviceAccount,omitzero"`
}

// Flags are Kudu flags by name. CEL cannot see into untyped values, so the chart checks them.
// +kubebuilder:validation:MaxProperties=256
type Flags map[string]apiextensionsv1.JSON

// DeletionPolicy says what deleting a KuduCluster does to its data.
// +kubebuilder:validation:Enum=Retain;Delete;Forbid
type DeletionPolicy string

// The deletion policies.
const (
	DeletionPolicyRetain DeletionPolicy = "Retain"
	DeletionPolicyDelete DeletionPolicy = "Delete"
	DeletionPolicyForbid DeletionPolicy = "Forbid"
)

// RestartRule names a safety rule that can block a restart.
// +kubebuilder:validation:Enum=TabletsKeepMajority;MastersKeepMajority;ReplicasCaughtUp
type RestartRule string

// The rules that can be overridden.
const (
	RuleTabletsKeepMajority RestartRule = "TabletsKeepMajority"
	RuleMastersKeepMajority RestartRule = "MastersKeepMajority"
	RuleReplicasCaughtUp    RestartRule = "ReplicasCaughtUp"
)

// Clock selects Kudu's time source.
// +kubebuilder:validation:XValidation:rule="(self.?source.orValue('system') == 'builtin') == (has(self.servers) && size(self.servers) > 0)",message="clock.source builtin needs clock.servers, and no other source uses them"
type Clock struct {
	// With system, every node's clock must be synchronized by NTP. With builtin, Kudu asks the NTP servers itself.
	// With unsynchronized, Kudu trusts the node's clock unchecked, which is only safe when all pods run on one machine.
	// +kubebuilder:default=system
	// +kubebuilder:validation:Enum=system;builtin;unsynchronized
	Source string `json:"source,omitempty"`

	// The NTP servers of the builtin source, each as host or host:port.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?$`
	// +kubebuilder:validation:items:MaxLength=260
	Servers []string `json:"servers,omitempty"`
}

// ServiceAccount selects or describes the pods' ServiceAccount.
type ServiceAccount struct {
	// An existing ServiceAccount. Without it the chart creates one, named after the cluster with the suffix -kudu.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$`
	Name string `json:"name,omitempty"`

	// Annotations for the ServiceAccount that the chart creates.
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KuduCluster is an Apache Kudu cluster: its masters, its tablet servers and their disks.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=kudu
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.tserver.replicas,statuspath=.status.baseTservers,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Masters",type=integer,JSONPath=`.status.readyMasters`,description="Masters that are ready"
// +kubebuilder:printcolumn:name="TServers",type=integer,JSONPath=`.status.readyTservers`,description="Tablet servers that are ready"
// +kubebuilder:printcolumn:name="Wanted",type=integer,JSONPath=`.status.wantedTservers`,description="Tablet servers that the spec asks for"
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Progress",type=string,JSONPath=`.status.plan.summary`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Operation",type=string,JSONPath=`.status.plan.operation`,priority=1
// +kubebuilder:printcolumn:name="Balanced",type=string,JSONPath=`.status.conditions[?(@.type=="Balanced")].status`,priority=1
// +kubebuilder:printcolumn:name="Addresses",type=string,JSONPath=`.status.masterAddresses`,priority=1
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,29}[a-z0-9])?$')",message="metadata.name is part of every server's host name: use at most 31 lower-case letters, digits and hyphens, starting with a letter and not ending with a hyphen"
// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.suspend) || size(self.spec.suspend) == 0 || self.spec.suspend.startsWith(self.metadata.name + '-master-') && size(self.spec.suspend.split('-')) == size(self.metadata.name.split('-')) + 2 || self.spec.suspend.startsWith(self.metadata.name + '-tserver-') && size(self.spec.suspend.split('-')) <= size(self.metadata.name.split('-')) + 3",fieldPath=".spec.suspend",message="suspend must name a pod of this cluster, as <name>-master-0, <name>-tserver-0 or <name>-tserver-<pool>-0"
type KuduCluster struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// The cluster that is wanted. These are also the values of the kudu Helm chart.
	// +optional
	// +kubebuilder:default={}
	Spec KuduClusterSpec `json:"spec,omitzero"`

	// What the operator last saw, and what it is doing.
	// +optional
	Status KuduClusterStatus `json:"status,omitzero"`
}

// KuduClusterList is a list of KuduClusters.
//
// +kubebuilder:object:root=true
type KuduClusterList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []KuduCluster `json:"items"`
}

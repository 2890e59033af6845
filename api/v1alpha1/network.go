package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// MasterPorts are the ports of a master.
// +kubebuilder:validation:XValidation:rule="!has(self.rpc) || !has(self.web) || self.rpc != self.web",message="the rpc and web ports must differ"
type MasterPorts struct {
	// The port for clients and other servers. It is part of the stored address, so it cannot be changed.
	// +kubebuilder:default=7051
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the rpc port cannot be changed, because Kudu stores each server's address. Keep the old port, or create a new cluster and copy the tables with 'kudu table copy'"
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=65535
	RPC int32 `json:"rpc,omitempty"`

	// The port of the web UI, the metrics and the probes.
	// +kubebuilder:default=8051
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=65535
	Web int32 `json:"web,omitempty"`
}

// TServerPorts are the ports of a tablet server.
// +kubebuilder:validation:XValidation:rule="!has(self.rpc) || !has(self.web) || self.rpc != self.web",message="the rpc and web ports must differ"
type TServerPorts struct {
	// The port for clients and other servers. It is part of the stored address, so it cannot be changed.
	// +kubebuilder:default=7050
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the rpc port cannot be changed, because Kudu stores each server's address. Keep the old port, or create a new cluster and copy the tables with 'kudu table copy'"
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=65535
	RPC int32 `json:"rpc,omitempty"`

	// The port of the web UI, the metrics and the probes.
	// +kubebuilder:default=8050
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=65535
	Web int32 `json:"web,omitempty"`
}

// UI describes the Service and the Ingress of a role's web UI.
// +kubebuilder:validation:XValidation:rule="!has(self.nodePort) || self.?type.orValue('ClusterIP') != 'ClusterIP'",message="ui.nodePort needs ui.type NodePort or LoadBalancer"
type UI struct {
	// The type of the Service. NodePort and LoadBalancer open this role's web port, which has no login, to everyone.
	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// A fixed node port. Without it Kubernetes picks one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	NodePort int32 `json:"nodePort,omitempty"`

	// Annotations for the Service.
	Annotations map[string]string `json:"annotations,omitempty"`

	// Publishes the UI by an Ingress. That opens this role's web port, which has no login, to everyone.
	Ingress *Ingress `json:"ingress,omitempty"`
}

// Ingress describes the Ingress of a web UI.
type Ingress struct {
	// The host name that the UI is served under.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Host string `json:"host"`

	// The IngressClass. Without it Kubernetes uses its default class.
	ClassName string `json:"className,omitempty"`

	// The Secret with the host's TLS certificate. Without it the UI is served over plain HTTP.
	TLSSecretName string `json:"tlsSecretName,omitempty"`

	// Annotations for the Ingress.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// NetworkPolicy says who may connect to Kudu.
type NetworkPolicy struct {
	// Admits only pods of the cluster's namespace, the operator and the peers in from. It takes effect only with a
	// network plugin that enforces NetworkPolicies.
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// Further peers that may connect, on every port.
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`
}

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

// UI describes how a role's web UI is published. That needs security.web.spnego or external.allowUnauthenticated.
// +kubebuilder:validation:XValidation:rule="!has(self.nodePort) || self.?type.orValue('ClusterIP') != 'ClusterIP'",message="ui.nodePort needs ui.type NodePort or LoadBalancer"
type UI struct {
	// The type of the Service. NodePort and LoadBalancer open this role's web port to everyone.
	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// A fixed node port. Without it Kubernetes picks one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	NodePort int32 `json:"nodePort,omitempty"`

	// Annotations for the Service.
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// Publishes the UI by an Ingress. That opens this role's web port to everyone.
	Ingress *Ingress `json:"ingress,omitempty"`

	// Publishes the UI by an HTTPRoute of the Gateway API. That opens this role's web port to everyone.
	Route *Route `json:"route,omitempty"`
}

// Route describes the HTTPRoute of a web UI.
type Route struct {
	// The host name that the UI is served under.
	Host HostName `json:"host"`

	// The Gateway that serves it.
	Gateway GatewayReference `json:"gateway"`

	// Annotations for the HTTPRoute.
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// GatewayReference names a Gateway, or one of its listeners.
type GatewayReference struct {
	// The Gateway's name.
	Name ObjectName `json:"name"`

	// Its namespace, if that is not the cluster's.
	Namespace NamespaceName `json:"namespace,omitempty"`

	// The name of one listener. Without it, all that accept the route serve it.
	SectionName ObjectName `json:"sectionName,omitempty"`
}

// NamespaceName is the name of a namespace.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type NamespaceName string

// Jobs holds settings for the pods of all Jobs.
type Jobs struct {
	// Further labels for the pods, such as one that keeps them out of a service mesh.
	// +kubebuilder:validation:MaxProperties=64
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// Further annotations for the pods. By default they ask Istio and Linkerd for a proxy that ends with the Job.
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`
}

// Ingress describes the Ingress of a web UI.
type Ingress struct {
	// The host name that the UI is served under.
	Host HostName `json:"host"`

	// The IngressClass. Without it Kubernetes uses its default class.
	// +kubebuilder:validation:MaxLength=253
	ClassName string `json:"className,omitempty"`

	// The Secret with the host's TLS certificate. Without it the UI is served over plain HTTP.
	// +kubebuilder:validation:MaxLength=253
	TLSSecretName string `json:"tlsSecretName,omitempty"`

	// Annotations for the Ingress.
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// NetworkPolicy says who may connect to Kudu.
type NetworkPolicy struct {
	// Admits only pods of the cluster's namespace, the operator and those named below. It takes effect only with a
	// network plugin that enforces NetworkPolicies.
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// Namespaces whose pods may use Kudu. They reach the RPC ports only.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	ClientNamespaces []NamespaceName `json:"clientNamespaces,omitempty"`

	// Namespaces whose pods may read the metrics, such as that of Prometheus. They reach the web ports only.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	MetricsNamespaces []NamespaceName `json:"metricsNamespaces,omitempty"`

	// Further peers that may connect, on every port.
	// +kubebuilder:validation:MaxItems=256
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`
}

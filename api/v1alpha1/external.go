package v1alpha1

// External gives every server an address for clients outside Kubernetes.
// +kubebuilder:validation:XValidation:rule="!has(self.host) || !has(self.domain)",message="external.host and external.domain both name the servers: keep one"
// +kubebuilder:validation:XValidation:rule="self.?type.orValue('None') != 'LoadBalancer' || !has(self.host) && !has(self.firstNodePorts)",message="external.host and external.firstNodePorts need external.type NodePort"
// +kubebuilder:validation:XValidation:rule="self.?type.orValue('None') != 'NodePort' || size(self.?sourceRanges.orValue([])) == 0 && !has(self.loadBalancerClass)",message="external.sourceRanges and external.loadBalancerClass need external.type LoadBalancer. Guard node ports with the nodes' firewall"
// +kubebuilder:validation:XValidation:rule="self.?type.orValue('None') != 'NodePort' || !has(self.servers) || self.servers.all(name, !has(self.servers[name].loadBalancerIP))",message="a loadBalancerIP in external.servers needs external.type LoadBalancer"
type External struct {
	// The type of each server's Service for outside clients, or None. Turning it on restarts the servers one at a time.
	// +kubebuilder:default=None
	Type ExternalType `json:"type,omitempty"`

	// Accepts that whoever reaches an outside address is a superuser, unless security.kerberos is set, and that whoever
	// reaches a published web UI can read it, unless security.web.spnego is set.
	// +kubebuilder:default=false
	AllowUnauthenticated bool `json:"allowUnauthenticated,omitempty"`

	// Makes each server's outside name its pod's name in this domain. You provide the DNS records; load balancers are
	// annotated for ExternalDNS. Without it, the operator uses the address of the load balancer or of the pod's node.
	Domain HostName `json:"domain,omitempty"`

	// For NodePort: one name or IPv4 address by which clients reach the nodes.
	Host HostName `json:"host,omitempty"`

	// For NodePort: the port of each group's first server, by master, tserver or tserver-POOL. The others follow by
	// ordinal. Without it Kubernetes picks the ports, which only the operator can learn.
	// +kubebuilder:validation:MaxProperties=128
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^(master|tserver(-[a-z][a-z0-9]*)?)$'))",message="the keys are master, tserver and tserver-<pool>"
	FirstNodePorts map[string]NodePort `json:"firstNodePorts,omitempty"`

	// For LoadBalancer: the IPv4 networks that may connect, such as 203.0.113.0/24. Empty means all.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:Pattern=`^((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])\.){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])/(3[0-2]|[12]?[0-9])$`
	// +listType=atomic
	SourceRanges []string `json:"sourceRanges,omitempty"`

	// For LoadBalancer: the implementation to use. Kubernetes refuses a change while the Services exist.
	// +kubebuilder:validation:MaxLength=253
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`

	// Annotations for each server's outside Service.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.map(key, size(key) + size(self[key])).sum() <= 4096",message="these are copied to every server's Service, so keys and values may have 4096 characters in all"
	Annotations map[string]string `json:"annotations,omitempty"`

	// Settings of single servers, by the pod's name without the cluster's, such as master-0 or tserver-2. Each has any
	// of host, nodePort, loadBalancerIP and annotations.
	// +kubebuilder:validation:MaxProperties=1024
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^(master|tserver(-[a-z][a-z0-9]*)?)-(0|[1-9][0-9]*)$'))",message="the keys are pod names without the cluster's name, such as master-0 or tserver-2"
	Servers map[string]ExternalServer `json:"servers,omitempty"`
}

// ExternalType is how servers are reached from outside Kubernetes.
// +kubebuilder:validation:Enum=None;NodePort;LoadBalancer
type ExternalType string

// The ways to reach a server.
const (
	ExternalNone         ExternalType = "None"
	ExternalNodePort     ExternalType = "NodePort"
	ExternalLoadBalancer ExternalType = "LoadBalancer"
)

// Enabled says that the servers have outside addresses.
func (e External) Enabled() bool {
	return e.Type == ExternalNodePort || e.Type == ExternalLoadBalancer
}

// ExternalServer holds the outside settings of one server.
type ExternalServer struct {
	// The name or IPv4 address that clients are told for it.
	Host HostName `json:"host,omitempty"`

	// Its node port.
	NodePort NodePort `json:"nodePort,omitempty"`

	// The static IPv4 address to ask its load balancer for.
	// +kubebuilder:validation:Pattern=`^((25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])\.){3}(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])$`
	LoadBalancerIP string `json:"loadBalancerIP,omitempty"`

	// Further annotations for its Service.
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// HostName is a DNS name or an IPv4 address.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
type HostName string

// NodePort is a port of every node.
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type NodePort int32

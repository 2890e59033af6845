package cluster

import "time"

// The annotations for clients outside Kubernetes.
const (
	// ServiceAdvertised is what the chart has a server tell clients. It is :PORT for the address of the pod's node.
	ServiceAdvertised = "kuduoperator.io/advertised"
	// ServiceLastNode is that node's address, which outlasts a master's pod.
	ServiceLastNode = "kuduoperator.io/last-node"
	// PodOutside sums up what a starting server's mounted files should say of outside addresses.
	PodOutside = "kuduoperator.io/outside"
)

// OutsideSuffix follows a pod's name in that of its Service for outside clients.
const OutsideSuffix = "-ext"

// Outside is a server's Service for outside clients.
type Outside struct {
	Created  time.Time
	Assigned Assigned
	// Address is what the server should tell clients, or empty while that is unknown. Port is where it should listen.
	Address string
	Port    int
	// Noted is its pod's PodOutside annotation.
	Noted string
}

// Assigned is what Kubernetes or a load balancer has chosen for a server.
type Assigned struct {
	Host     string
	NodePort int
}

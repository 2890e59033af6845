package cluster

import (
	"fmt"
	"time"
)

// The annotations that the operator keeps on pods.
const (
	// PodStart is a Start as JSON. It comes from the pod template.
	PodStart = "kuduoperator.io/started-with"
	// PodLiveFlags is a LiveFlags as JSON.
	PodLiveFlags = "kuduoperator.io/live-flags"
	// PodQuiesced is the time at which the operator quiesced the server.
	PodQuiesced = "kuduoperator.io/quiesced-at"
	// PodMasterFiles sums up what a master's mounted files should say. Changing
	// it makes the kubelet update them at once, and not within a minute.
	PodMasterFiles = "kuduoperator.io/master-files"
)

// GateCaughtUp is the readiness gate by which disruption budgets wait for Raft.
const GateCaughtUp = "kuduoperator.io/caught-up"

// NoZone is the zone of a node that has no zone label. No label can have this value.
const NoZone = "-"

// Pod is a server's pod.
type Pod struct {
	UID      string
	IP       string
	Created  time.Time
	Deleting bool
	// Node is empty until the pod is scheduled. Zone is that node's, or NoZone, or empty if there is no such node.
	Node, Zone string
	// Overdue is how long ago its deletion should have ended.
	Overdue time.Duration
	// Launched says that Kudu's container has been started at least once.
	Launched bool
	// Up says that Kudu's container passes its probes, and Since is when that last changed.
	Up    bool
	Since time.Time
	// Restarts counts the restarts of Kudu's container.
	Restarts int
	// GateOpen is the readiness gate, and GateCurrent says that it was set for this start of the container.
	GateOpen, GateCurrent bool
	// GateUnseen says that the kubelet still calls the pod unready for its gate. It takes a second or two to see one open.
	GateUnseen bool
	// Fault is what Kubernetes says keeps it from being up, or nil.
	Fault *Fault

	Started     Start
	LiveFlags   LiveFlags
	QuiescedAt  time.Time
	MasterFiles string
}

// Fault is a pod's trouble in Kubernetes' words.
type Fault struct {
	// Reason is such as Unschedulable, ImagePullBackOff, OOMKilled or Error.
	Reason string
	// Message is the scheduler's or kubelet's text, or the termination message.
	Message string
	// Crashes counts how often the container has ended, and is zero if it never ran.
	Crashes int
	// Retrying says that the container is running again.
	Retrying bool
}

// LiveFlags records the flags that the operator changed on a running server.
type LiveFlags struct {
	// Values hold for the start of the container that came after this many restarts.
	Restarts int               `json:"restarts"`
	Values   map[string]string `json:"values"`
	// Defaults are what flags were before, since Kudu cannot be asked for a default.
	Defaults map[string]string `json:"defaults,omitempty"`
}

// Ready says that the pod is up, and has caught up since it last started.
func (p *Pod) Ready() bool {
	return p.Serves() && p.GateOpen && p.GateCurrent
}

// Serves says that the pod exists, is up, and is not being deleted.
func (p *Pod) Serves() bool {
	return p != nil && p.Up && !p.Deleting
}

// GateMessage ties the readiness gate to one start of the container.
func GateMessage(restarts int) string {
	return fmt.Sprintf("Set for start %d of Kudu's container", restarts+1)
}

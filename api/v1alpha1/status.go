package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The condition types. They follow kstatus.
const (
	ConditionReady         = "Ready"
	ConditionAvailable     = "Available"
	ConditionReconciling   = "Reconciling"
	ConditionStalled       = "Stalled"
	ConditionBalanced      = "Balanced"
	ConditionFaultTolerant = "FaultTolerant"
)

// KuduClusterStatus is what the operator last saw and what it is doing.
type KuduClusterStatus struct {
	// The generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready: the spec is carried out and Kudu is healthy. Available: a master
	// leads and every tablet has a leader. Reconciling: a plan is running.
	// Stalled: only a person can move it on. Balanced: replicas and leaders are even.
	// FaultTolerant: the loss of any one node or zone leaves every tablet and the masters a majority.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The master addresses for clients, separated by commas.
	// +optional
	MasterAddresses string `json:"masterAddresses,omitempty"`
	// The ID that Kudu gave the cluster when it was founded.
	// +optional
	ClusterID string `json:"clusterID,omitempty"`
	// The Kudu version that the servers run; several, separated by commas, during an upgrade.
	// +optional
	Version string `json:"version,omitempty"`
	// The number of masters that answer.
	// +optional
	ReadyMasters int32 `json:"readyMasters"`
	// The number of tserver pods, including those that are being drained.
	// +optional
	TServers int32 `json:"tservers"`
	// The number of tserver pods outside any pool, for the scale subresource.
	// +optional
	BaseTServers int32 `json:"baseTservers"`
	// The number of tservers that the spec asks for, with those of its pools.
	// +optional
	WantedTServers int32 `json:"wantedTservers"`
	// The number of tservers that are registered and answer.
	// +optional
	ReadyTServers int32 `json:"readyTservers"`
	// The tserver count at which the last plan ended.
	// +optional
	SettledTServers int32 `json:"settledTservers,omitempty"`
	// True from a change of the tservers until replicas and leaders have been evened out.
	// +optional
	EvenOutPending bool `json:"evenOutPending,omitempty"`
	// The label selector of the tserver pods outside any pool, for the scale subresource.
	// +optional
	Selector string `json:"selector,omitempty"`
	// Every master and tserver.
	// +listType=map
	// +listMapKey=name
	// +optional
	Servers []ServerStatus `json:"servers,omitempty"`
	// Tablets by health, including those of soft-deleted and system tables. Absent while no master leads.
	// +optional
	Tablets *TabletCounts `json:"tablets,omitempty"`
	// Up to 50 tablets whose majority was on disks that have been wiped, and whose other replicas all run.
	// +listType=atomic
	// +optional
	LostTablets []LostTablet `json:"lostTablets,omitempty"`
	// The running operation. Absent when there is nothing to do.
	// +optional
	Plan *Plan `json:"plan,omitempty"`
	// What the Helm release was last checked against, so that a restarted operator need not render it again.
	// +optional
	Release *ReleaseReceipt `json:"release,omitempty"`
	// The latest run of Kudu's own rebalancer, with rebalance.engine kudu.
	// +optional
	Rebalancer *RebalancerRun `json:"rebalancer,omitempty"`
	// The latest run of any KuduBackup that backed up all of its tables.
	// +optional
	LastBackup *LastBackup `json:"lastBackup,omitempty"`
}

// RebalancerRun is one run of the Job that calls kudu cluster rebalance.
type RebalancerRun struct {
	// Counts the runs.
	Number int32 `json:"number"`
	// The generation of the spec that it was started for.
	Generation int64 `json:"generation"`
	// Running, Succeeded, Failed or Cancelled.
	State OperationPhase `json:"state"`
	// The tool's last words.
	// +optional
	Message string `json:"message,omitempty"`
}

// ServerStatus describes one master or tserver.
type ServerStatus struct {
	// The name of the server's pod.
	Name string `json:"name"`
	// Running, CatchingUp, Draining, Retired, Suspended or Down.
	State string `json:"state"`
	// What is wrong with the server, or a change that waits for its next restart.
	// +optional
	Message string `json:"message,omitempty"`
	// Kudu's identity of the server.
	// +optional
	UUID string `json:"uuid,omitempty"`
	// The location that Kudu has for a tserver.
	// +optional
	Location string `json:"location,omitempty"`
	// A master's Raft role, such as LEADER or FOLLOWER.
	// +optional
	Role string `json:"role,omitempty"`
	// The number of tablet replicas on a tserver.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// The number of tablets that a tserver leads.
	// +optional
	Leaders *int32 `json:"leaders,omitempty"`
	// The size on disk of a tserver's replicas.
	// +optional
	Bytes *int64 `json:"bytes,omitempty"`
}

// TabletCounts counts tablets by health.
type TabletCounts struct {
	// Tablets with a leader and all of their replicas.
	Healthy int32 `json:"healthy"`
	// Tablets that serve with fewer replicas than their table asks for.
	UnderReplicated int32 `json:"underReplicated"`
	// Tablets without a leader or a majority.
	Unavailable int32 `json:"unavailable"`
}

// LostTablet is what it takes to force a tablet's Raft config.
type LostTablet struct {
	// The tablet's ID.
	ID string `json:"id"`
	// The pod of the survivor with the newest log.
	Server string `json:"server"`
	// The UUIDs of all voters that still have their disks.
	// +listType=atomic
	Survivors []string `json:"survivors"`
}

// Plan is an operation and how far it has come.
type Plan struct {
	// The operation's name, such as Create, ScaleOut or ScaleIn.
	Operation string `json:"operation"`
	// The tserver count that the operation works towards.
	TServers int32 `json:"tservers"`
	// The operation, its current step and that step's progress, in one line.
	Summary string `json:"summary"`
	// The steps, in order.
	// +listType=atomic
	Steps []Step `json:"steps"`
}

// StepState says how far a step is.
type StepState string

// The states of a step.
const (
	StepPending StepState = "Pending"
	StepRunning StepState = "Running"
	StepBlocked StepState = "Blocked"
	StepDone    StepState = "Done"
)

// Step is one step of a plan.
type Step struct {
	// The step's name, such as MoveReplicasOff.
	Name string `json:"name"`
	// Pending, Running, Blocked (by a safety rule) or Done.
	State StepState `json:"state"`
	// What the step is doing or waiting for.
	// +optional
	Message string `json:"message,omitempty"`
	// The safety rule that blocks the step.
	// +optional
	Rule string `json:"rule,omitempty"`
	// How much of the step's work is done.
	// +optional
	Progress *Progress `json:"progress,omitempty"`
}

// Progress counts replica moves, leader hand-offs or restarts.
type Progress struct {
	// The number that are finished.
	Done int32 `json:"done"`
	// The number in all. It grows if more work turns up.
	Total int32 `json:"total"`
	// The bytes that are still to be copied.
	// +optional
	BytesLeft int64 `json:"bytesLeft,omitempty"`
}

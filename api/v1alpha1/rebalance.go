package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// Rebalance configures the evening out of replicas and leaders.
type Rebalance struct {
	// Evens out replicas and leaders across the tablet servers. Servers that are scaled away are drained either way.
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// What evens out replicas under the operator: its own planner, or a Job that runs kudu cluster rebalance. The
	// operator always drains servers and evens out leaders itself. The chart alone always uses the Job.
	// +kubebuilder:default=operator
	Engine RebalanceEngine `json:"engine,omitempty"`

	MoveLimits `json:",inline"`
}

// RebalanceEngine is what evens out replicas.
// +kubebuilder:validation:Enum=operator;kudu
type RebalanceEngine string

// The engines.
const (
	EngineOperator RebalanceEngine = "operator"
	EngineKudu     RebalanceEngine = "kudu"
)

// MoveLimits bound the copies of the operator's own mover.
type MoveLimits struct {
	// The most copies that one tablet server sends at a time, and the most that it receives. The three limits hold
	// for the operator's drains and its own engine, and not for Kudu's rebalancer.
	// +kubebuilder:default=64
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	MaxMovesPerServer int32 `json:"maxMovesPerServer,omitempty"`

	// The most bytes in the copies that one tablet server sends at a time, and in those that it receives. A larger
	// tablet is copied alone.
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('1Mi')) >= 0 && quantity(string(self)).compareTo(quantity('1Pi')) <= 0",message="maxBytesPerServer must be from 1Mi to 1Pi: give it a unit, as in 10Gi"
	MaxBytesPerServer *resource.Quantity `json:"maxBytesPerServer,omitempty"`

	// The average rate at which one tablet server may send, and may receive. Copies are spaced out to keep it, and
	// each runs at full speed. 0 is no cap.
	// +kubebuilder:default=0
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('0')) == 0 || quantity(string(self)).compareTo(quantity('1Mi')) >= 0 && quantity(string(self)).compareTo(quantity('1Pi')) <= 0",message="maxBytesPerSecond must be 0, or from 1Mi to 1Pi: give it a unit, as in 100Mi"
	MaxBytesPerSecond *resource.Quantity `json:"maxBytesPerSecond,omitempty"`
}

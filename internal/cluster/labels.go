package cluster

// The chart's selector labels, and the name of Kudu's container.
const (
	LabelName      = "app.kubernetes.io/name"
	LabelInstance  = "app.kubernetes.io/instance"
	LabelComponent = "app.kubernetes.io/component"
	LabelPool      = "kuduoperator.io/pool"
	// BasePool is the LabelPool of the base group.
	BasePool      = "default"
	AppName       = "kudu"
	ContainerName = "kudu"
)

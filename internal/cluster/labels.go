package cluster

// The chart's selector labels, and the name of Kudu's container.
const (
	LabelName      = "app.kubernetes.io/name"
	LabelInstance  = "app.kubernetes.io/instance"
	LabelComponent = "app.kubernetes.io/component"
	AppName        = "kudu"
	ContainerName  = "kudu"
)

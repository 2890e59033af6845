package v1alpha1

// Monitoring has Prometheus scrape the servers.
type Monitoring struct {
	// Creates a PodMonitor, which drops the metrics of single tablets and tables. A Prometheus in another namespace
	// also needs networkPolicy.metricsNamespaces.
	// +kubebuilder:default=false
	PodMonitor bool `json:"podMonitor,omitempty"`

	// Labels for the PodMonitor, by which a Prometheus selects it.
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// The time between scrapes, such as 30s. Empty means that of Prometheus.
	// +kubebuilder:validation:Pattern=`^([1-9][0-9]{0,3}[sm])?$`
	Interval string `json:"interval,omitempty"`
}

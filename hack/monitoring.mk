test-e2e-full: prometheus

prometheus:
	hack/install-prometheus

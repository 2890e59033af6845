HISTORIES ?= 2000
SEED ?= 1

# It runs without the race detector: a history has one goroutine, and would only be slower.
test-unit: simulate

.PHONY: simulate break-rules

##@ Simulation

simulate: ## Run HISTORIES random histories against a model of Kubernetes and Kudu, from SEED on
	go test ./test/simulation -v -timeout 0 -histories $(HISTORIES) -seed $(SEED)

break-rules: ## Switch off each safety rule in turn, and see that the simulation catches it
	hack/break-rules

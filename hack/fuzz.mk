FUZZ ?= .
FUZZTIME ?= 30s

test-full: test-limits

.PHONY: fuzz test-limits

##@ Bad and large input

fuzz: ## Run each fuzz target that matches FUZZ for FUZZTIME, with flags from ARGS; the unit tests run their seeds
	hack/fuzz '$(value FUZZ)' -test.fuzztime '$(FUZZTIME)' $(ARGS)

test-limits: ## Render the largest cluster, and rebalance a table of 2,100 tablets on plain Kudu (as root)
	hack/with-kudu go test -tags kudu,full -count=1 -p 1 -run 'Largest|Thousands' ./internal/release ./test/kudu

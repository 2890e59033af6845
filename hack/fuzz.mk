FUZZ ?= .
FUZZTIME ?= 30s

.PHONY: fuzz

##@ Fuzzing

fuzz: ## Run each fuzz target that matches FUZZ for FUZZTIME; the unit tests run their seeds
	hack/fuzz '$(value FUZZ)' -test.fuzztime '$(FUZZTIME)' $(ARGS)

# The soak ends after FAULTS faults or after DURATION, such as 2h, whichever comes first. 0 is no limit.
DURATION ?= 0
FAULTS ?= $(if $(filter 0,$(DURATION)),200,0)
SEED ?= 1

.PHONY: soak

##@ Soak (Linux on x86-64, as root)

soak: sandbox ## Change a real cluster at random under FAULTS faults or for DURATION, from SEED, with flags from ARGS
	hack/sandbox exec go test -tags e2e ./test/soak -count=1 -v -timeout 0 -seed $(SEED) -faults $(FAULTS) -duration $(DURATION) $(ARGS)

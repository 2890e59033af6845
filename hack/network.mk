.PHONY: network-tools

test-e2e-full: network-tools

network-tools:
	hack/network/install

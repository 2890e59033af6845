# The version of the operator and both charts. To raise it, edit that file and run make generate.
VERSION ?= $(shell sed -n 's/^version: //p' helm-charts/kudu/Chart.yaml)
# The operator's image, for docker-build, docker-push, deploy, dist and bundle.
IMG ?= localhost/kudu-operator:$(VERSION)
# The processor of the cluster's nodes, as GOARCH names it.
ARCH ?= amd64
# What dist builds binaries and images for, and where it puts the packages.
ARCHES ?= amd64 arm64
DIST ?= dist
# The systems that dist builds the kubectl plugin for, on each of ARCHES.
PLUGIN_SYSTEMS ?= linux darwin
# docker, podman or buildah.
CONTAINER_TOOL ?= $(firstword $(foreach tool,docker podman buildah,$(shell command -v $(tool))) docker)
# What deploy installs: config/default, config/namespaced or an overlay of your own, and the namespace that it names.
OVERLAY ?= config/default
NAMESPACE ?= kudu-operator-system
# A regular expression that selects end-to-end tests, and how many of them run at once.
RUN ?= .
PARALLEL ?= 3
# The oldest and the newest Kubernetes that test-kubernetes runs.
KUBERNETES_VERSIONS ?= 1.30.3 1.34.3

IMAGE_CONTEXT := .
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:
# One setting for builds, linters and end-to-end tests, so that the dependencies are compiled once for all of them.
export CGO_ENABLED := 0
# Cached findings keep the paths of the checkout that made them, and would escape their exclusions in another.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

e2e = hack/sandbox exec go test ./test/e2e -count=1 -v -run '$(value RUN)' -parallel $(PARALLEL)
scripts = $(shell grep -rlE '^\#(!.*sh$$| shellcheck shell=)' .ci hack) $(wildcard helm-charts/*/files/*.sh)

help: ## List the targets
	@awk -F ':.*## ' '/^##@/ {print "\n" substr($$0, 5)} /^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

##@ Try it (Linux on x86-64, as root)

demo: ## Start the sandbox, create a cluster, and scale it from 3 to 5 to 4 under writes
	@hack/demo

##@ Your own cluster (kubectl's current context)

install: ## Install the CRD and its admission policies
	kubectl apply --kustomize config/crd

uninstall: ## Remove the CRDs; refused while an object of one of them exists
	@crds=$$(kubectl get --kustomize config/crd/bases --ignore-not-found --output name | cut -d / -f 2 | paste -sd ,); \
	objects=$$(kubectl get "$$crds" --all-namespaces --output name); \
	[[ -z $$objects ]] || { echo "error: removing the CRDs would delete these. Delete them first:" $$objects >&2; exit 1; }; \
	kubectl label crd $${crds//,/ } kuduoperator.io/protected-
	kubectl delete --kustomize config/crd --ignore-not-found --wait=false
	kubectl get --kustomize config/crd --ignore-not-found --output name | grep ^validatingadmissionpolicy | \
	  xargs kubectl patch --type merge --patch '{"metadata": {"finalizers": null}}'

run: build ## Run the operator on this machine, with flags from ARGS
	kubectl get namespace $(NAMESPACE) >/dev/null 2>&1 || kubectl create namespace $(NAMESPACE)
	bin/kudu-operator --leader-election-namespace $(NAMESPACE) $(ARGS)

docker-build: image-binary ## Build the operator's image as IMG
	$(CONTAINER_TOOL) build --platform linux/$(ARCH) --tag $(IMG) --label org.opencontainers.image.version=$(VERSION) \
	  --file Dockerfile $(IMAGE_CONTEXT)

docker-push: ## Push IMG
	$(CONTAINER_TOOL) push $(IMG)

deploy: ## Install the CRD, and the operator from IMG
	hack/manifests $(OVERLAY) $(IMG) | kubectl apply --filename -
	kubectl rollout status --namespace $(NAMESPACE) --timeout 5m deployment/kudu-operator

undeploy: ## Remove the operator; keep its namespace, the CRD and every cluster
	kubectl delete --kustomize $(OVERLAY) --selector app.kubernetes.io/name=kudu-operator --ignore-not-found

##@ Build

build: ## Build bin/kudu-operator and the plugin bin/kubectl-kudu
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ . ./cmd/kubectl-kudu

image-binary: ## Build the binary that the Dockerfile copies
	GOOS=linux GOARCH=$(ARCH) go build -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)' -o $(IMAGE_CONTEXT)/bin/linux/kudu-operator .

dist: ## Build the chart archives, install.yaml, and binaries and images for ARCHES, in DIST
	PLUGIN_SYSTEMS='$(PLUGIN_SYSTEMS)' hack/with-tools hack/dist '$(DIST)' '$(VERSION)' '$(IMG)' $(ARCHES)

generate: ## Write the CRD, RBAC, operator's chart, values schema, reference, deepcopy and protobuf code
	hack/with-tools go generate ./...
	hack/with-tools controller-gen rbac:roleName=kudu-operator paths=./internal/controller/... output:rbac:dir=config/rbac
	go run ./hack/genpackages

##@ Check (no root)

check: ## Fail if a generated file is out of date
	hack/check-generated

lint: ## Run go vet, golangci-lint, shellcheck and helm lint
	go vet -tags e2e,full,kudu ./...
	hack/with-tools golangci-lint run ./...
	hack/with-tools shellcheck --external-sources $(scripts)
	hack/with-tools helm lint --strict $(dir $(wildcard helm-charts/*/Chart.yaml))

test-unit: ## Run the unit tests with the race detector
	CGO_ENABLED=1 go test -race $$(go list ./... | grep -v /test/) ./test/packages

##@ Test on real Kudu (Linux on x86-64, as root)

test: lint check test-unit test-kudu test-e2e ## Run every check, and the core end-to-end tests

test-full: lint check test-unit test-kudu test-e2e-full ## Run every check, and all end-to-end tests

test-kudu: ## Test the admin client against Kudu without Kubernetes
	hack/with-kudu go test -tags kudu -count=1 ./test/kudu/...

test-e2e: sandbox ## Run the core end-to-end tests that match RUN
	$(e2e) -tags e2e -timeout 30m

test-e2e-full: sandbox ## Run all end-to-end tests that match RUN
	$(e2e) -tags e2e,full -timeout 3h

test-kubernetes: ## Validate the packages and run the core scenario on KUBERNETES_VERSIONS; ends the sandbox
	hack/test-kubernetes $(KUBERNETES_VERSIONS)

bench: sandbox ## Measure the operator beside its rivals, with flags from ARGS; writes bin/bench
	hack/sandbox exec go test -tags e2e ./test/bench -count=1 -v -timeout 3h $(ARGS)

sandbox: ## Start the sandbox, with the operator built from this checkout
	hack/sandbox up
	hack/sandbox exec make sandbox-deploy

# Runs inside the sandbox.
sandbox-deploy:
	$(MAKE) deploy IMG=localhost/kudu-operator:dev OVERLAY=config/default NAMESPACE=kudu-operator-system

include $(wildcard hack/*.mk)

.PHONY: $(shell sed -n 's/^\([a-z0-9-]*\):.*/\1/p' $(MAKEFILE_LIST))

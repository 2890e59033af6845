# Where the bundle and the catalog are written. Neither is committed, so neither can go stale.
OLM_DIR ?= bin/olm
BUNDLE_IMG ?= localhost/kudu-operator-bundle:$(VERSION)
CATALOG_IMG ?= localhost/kudu-operator-catalog:$(VERSION)
# The catalog's base image, in the version of hack/olm/tools/go.mod.
OPM_IMG ?= quay.io/operator-framework/opm:v1.61.0
CHANNEL ?= candidate
# Pairs of TAG=IMAGE: a cluster that asks for apache/kudu:TAG runs IMAGE.
KUDU_IMAGES ?= $(kudu_tag)=docker.io/apache/kudu:$(kudu_tag)
# true asks the registries for the digests of IMG and KUDU_IMAGES, and puts those in the bundle.
USE_IMAGE_DIGESTS ?= false

kudu_tag = $(shell sed -n 's/^  tag: "\{0,1\}\([^"]*\)"\{0,1\}$$/\1/p' helm-charts/kudu/values.yaml)

.PHONY: bundle bundle-build bundle-push catalog catalog-build catalog-push test-olm

##@ Operator Lifecycle Manager

bundle: ## Write and validate the bundle of VERSION and IMG, in bin/olm
	hack/olm/bundle '$(OLM_DIR)' '$(VERSION)' '$(CHANNEL)' '$(IMG)' '$(USE_IMAGE_DIGESTS)' $(KUDU_IMAGES)

bundle-build: bundle ## Build the bundle's image as BUNDLE_IMG
	$(CONTAINER_TOOL) build --tag $(BUNDLE_IMG) --file $(OLM_DIR)/bundle.Dockerfile $(OLM_DIR)

bundle-push: ## Push BUNDLE_IMG
	$(CONTAINER_TOOL) push $(BUNDLE_IMG)

catalog: bundle ## Write and validate a catalog that offers BUNDLE_IMG, in bin/olm
	hack/olm/catalog '$(OLM_DIR)' '$(VERSION)' '$(CHANNEL)' '$(BUNDLE_IMG)' '$(OPM_IMG)'

catalog-build: catalog ## Build the catalog's image as CATALOG_IMG
	$(CONTAINER_TOOL) build --platform linux/$(ARCH) --tag $(CATALOG_IMG) --file $(OLM_DIR)/catalog.Dockerfile $(OLM_DIR)

catalog-push: ## Push CATALOG_IMG
	$(CONTAINER_TOOL) push $(CATALOG_IMG)

test-olm: sandbox ## Install, use and upgrade the operator with real OLM in the sandbox (as root)
	hack/olm/test -run '$(value RUN)'

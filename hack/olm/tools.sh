# shellcheck shell=bash
# Builds the programs that tools/go.mod pins, and puts them on PATH.
# shellcheck source=hack/lib/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/install.sh"

olm_tools=$cache/olm-tools
PATH=$olm_tools:$PATH

# install_olm_tools PACKAGE... The tag replaces a C library that opm would need.
install_olm_tools() {
  need_go
  [[ -d $olm_tools ]] || say "Compiling the Operator Framework's tools, which takes several minutes once"
  GOBIN=$olm_tools CGO_ENABLED=0 go -C "$repo/hack/olm/tools" install -tags containers_image_openpgp -ldflags '-s -w' "$@"
}

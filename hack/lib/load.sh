# shellcheck shell=bash
# Brings images into the running sandbox. Each is built and imported only when its inputs have changed.
# shellcheck source=hack/lib/lifecycle.sh
source "$(dirname "${BASH_SOURCE[0]}")/lifecycle.sh"
# shellcheck source=hack/lib/images.sh
source "$repo/hack/lib/images.sh"

test_image_recipe() { digest "$repo"/hack/{lib/images.sh,sandbox.d/{*.Dockerfile,image-etc/*}}; }

build_test_images() { once "$cache/stamps/images" "${kudu_versions[*]} $(test_image_recipe)" rebuild_test_images; }

rebuild_test_images() {
  local version
  rm -rf "$cache/images"
  build_image "$cache/images/pause.tar" localhost/pause:sandbox pause_image
  for version in "${kudu_versions[@]}"; do
    build_image "$cache/images/kudu-$version.tar" "localhost/kudu:$version" kudu_image "$cache/kudu/$version"
  done
}

load_test_images() { once "$state/stamps/images" "$(<"$cache/stamps/images")" import_images "$cache"/images/*.tar; }

load_operator() {
  make --silent -C "$repo" image-binary
  once "$state/stamps/operator" "$(digest "$repo"/{Dockerfile,bin/linux/kudu-operator})" replace_operator
}

replace_operator() {
  build_image "$state/operator.tar" localhost/kudu-operator:dev operator_image
  import_images "$state/operator.tar"
  inside kubectl delete pods --all-namespaces --selector app.kubernetes.io/name=kudu-operator >/dev/null
}

import_images() {
  local node archive
  for node in $nodes; do
    for archive; do
      inside ctr --address "/run/sandbox/node$node/containerd.sock" --namespace k8s.io images import "$archive" >/dev/null
    done
  done
}

# shellcheck shell=bash
# Builds the sandbox's images as archives, with no registry and no container engine.
# shellcheck source=hack/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# What a pod may count on in apache/kudu, whose base is Ubuntu: no curl, ping or Java.
base_programs=(awk basename bash cat chmod cmp comm cp cut date dd df dirname du echo env expr false find getent
  grep head hostname id ln ls mkdir mkfifo mktemp mv nproc od paste printf readlink realpath rm rmdir sed seq
  sh sleep sort stat sync tac tail tee test timeout touch tr true uname uniq wc xargs)
# One build runs at a time, since hack/sandbox takes turns.
scratch=$cache/build

# build_image ARCHIVE TAG BUILDER ARG... calls BUILDER TAG ARG... with an image
# store of its own, and saves TAG as ARCHIVE.
build_image() (
  local archive=$1 tag=$2 builder=$3
  shift 3
  say "Building $tag"
  rm -rf "$scratch"
  mkdir "$scratch"
  trap 'rm -rf "$scratch"' EXIT
  use_image_store "$scratch"
  "$builder" "$tag" "$@" >"$scratch/log" 2>&1 || die "cannot build $tag: $(<"$scratch/log")"
  mkdir -p "$(dirname "$archive")"
  rm -f "$archive"
  buildah push --quiet "$tag" "docker-archive:$archive:$tag"
)

operator_image() { make -C "$repo" docker-build CONTAINER_TOOL=buildah IMG="$1"; }

pause_image() {
  add_programs bash sleep &&
    buildah build --tag "$1" --file "$repo/hack/sandbox.d/pause.Dockerfile" "$scratch/root"
}

# kudu_image TAG KUDU_HOME
kudu_image() {
  local root=$scratch/root
  add_programs "${base_programs[@]}" &&
    mkdir -p "$root/opt/kudu/bin" "$root/var/lib/kudu" && mkdir -m 1777 "$root/tmp" &&
    cp -a "$2/lib" "$2/www" "$root/opt/kudu" && cp -a "$2/bin/kudu" "$root/opt/kudu/bin" &&
    LD_LIBRARY_PATH=$2/lib ldd "$2/bin/kudu" "$2"/lib/sasl2/*.so | grep -vF "$2/" | add_libraries &&
    buildah build --tag "$1" --file "$repo/hack/sandbox.d/kudu.Dockerfile" "$root"
}

# add_programs NAME... copies this machine's programs into the image, as no base image can be pulled.
add_programs() {
  local name
  for name; do
    install -D "$(type -P "$name")" "$scratch/root/usr/bin/$name" || return
  done
  ln -s usr/bin "$scratch/root/bin" &&
    cp -r "$repo/hack/sandbox.d/image-etc" "$scratch/root/etc" &&
    ldd "$scratch"/root/usr/bin/* | add_libraries
}

# add_libraries copies the libraries that ldd's output names.
add_libraries() {
  awk '$NF ~ /^\(0x/ && $(NF-1) ~ /^\// {print $(NF-1)}' | sort -u |
    xargs cp --dereference --parents --target-directory "$scratch/root"
}

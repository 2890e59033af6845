# shellcheck shell=bash
# Installs pinned programs into the cache folder, and system packages with apt.
# shellcheck source=hack/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

helm_package=kubernetes-helm=3.19.0
kubernetes_version=${KUBERNETES_VERSION:-1.34.3}
kudu_versions=(1.18.1 1.17.1)
export kudu_home=$cache/kudu/${kudu_versions[0]}
# Root's PATH lacks these after a plain su.
PATH=$PATH:/usr/sbin:/sbin

need_go() { need go "Install the version named in go.mod from https://go.dev/dl/."; }

install_dev_tools() {
  need_go
  apt_packages python3:python3
  conda_env dev-tools golangci-lint=2.12.2 shellcheck=0.11.0 libprotobuf=7.35.1 \
    kubernetes-client=1.34.3 "$helm_package"
  GOBIN=$cache/go-tools CGO_ENABLED=0 go -C "$repo/hack/tools" install tool
}

install_sandbox_tools() {
  need_go
  apt_packages containerd:containerd runc:runc /usr/lib/cni/ptp:containernetworking-plugins \
    iptables:iptables nft:nftables conntrack:conntrack buildah:buildah socat:socat jq:jq \
    openssl:openssl make:make javac:default-jdk-headless
  conda_env "kubernetes-$kubernetes_version" kubernetes-{server,node,client}="$kubernetes_version" \
    etcd=3.4.16 coredns=1.8.4 "$helm_package"
  conda_env helm-4 kubernetes-helm=4.2.0
  ln -sf "$cache/helm-4/bin/helm" "$cache/kubernetes-$kubernetes_version/bin/helm4"
  install_kudu
  once "$cache/stamps/client" "$(digest "$repo"/test/client/{pom.xml,src/*.java})" build_client
}

install_kudu() {
  apt_packages ip:iproute2 unzip:unzip mvn:maven openssl:openssl krb5kdc:krb5-kdc kadmin.local:krb5-admin-server kinit:krb5-user
  local version
  for version in "${kudu_versions[@]}"; do
    once "$cache/stamps/kudu-$version" "$version" unpack_kudu "$version"
  done
}

# apt_packages PROGRAM:PACKAGE... installs the packages whose program is missing.
# Going by program leaves alone a containerd that came with Docker.
apt_packages() {
  local pair missing=()
  for pair; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0
  need apt-get "Install your system's equivalents of these Debian packages: ${missing[*]}."
  ((EUID == 0)) || die "installing packages needs root. Run: sudo apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# conda_env NAME PACKAGE... puts the packages' programs in $cache/NAME/bin.
conda_env() { once "$cache/stamps/$1" "$*" create_conda_env "$@"; }

create_conda_env() {
  local prefix=$cache/$1
  shift
  need micromamba "It fetches Kubernetes and the linters: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  say "Installing $*"
  rm -rf "$prefix"
  micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$prefix" \
    --override-channels --channel conda-forge "$@" >&2
}

# maven_dependency GOAL ARG...
maven_dependency() { mvn --batch-mode --quiet "org.apache.maven.plugins:maven-dependency-plugin:2.8:$1" "${@:2}" >&2; }

build_client() {
  say "Building test/client"
  rm -rf "$cache/client"
  maven_dependency copy-dependencies --file "$repo/test/client/pom.xml" -DoutputDirectory="$cache/client"
  javac -Xlint:all,-classfile -Werror -cp "$cache/client/*" -d "$cache/client" "$repo"/test/client/src/*.java
}

# unpack_kudu VERSION puts Apache's build for tests in $cache/kudu/VERSION.
unpack_kudu() {
  local folder=$cache/kudu name=kudu-binary-$1-linux-x86_64
  say "Fetching Kudu $1"
  maven_dependency copy -Dartifact="org.apache.kudu:kudu-binary:$1:jar:linux-x86_64" -DoutputDirectory="$folder"
  rm -rf "${folder:?}/$1"
  unzip -qo "$folder/$name.jar" "$name/*" -d "$folder"
  mv "$folder/$name" "$folder/$1"
  rm "$folder/$name.jar"
  chmod -R a+rX "$folder/$1"
  chmod a+x "$folder/$1"/bin/*
}

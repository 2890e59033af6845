# shellcheck shell=bash
# Starts, enters and stops the sandbox, from the host's side.
# shellcheck source=hack/lib/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/install.sh"
# shellcheck source=hack/sandbox.d/common.sh
source "$repo/hack/sandbox.d/common.sh"

state=$cache/sandbox
# Locked for as long as the sandbox lives. Unlike a process id, a lock cannot go stale.
alive=$cache/sandbox.alive

check_machine() {
  [[ $(uname -sm) == "Linux x86_64" ]] ||
    die "the sandbox needs Linux on x86-64, and this is $(uname -sm). docs/getting-started.md has a route for laptops."
  ((EUID == 0)) || die "the sandbox needs root, to create namespaces and run containers. Try: sudo env \"PATH=\$PATH\" ..."
  [[ -z ${KUDU_SANDBOX:-} ]] || die "this is already inside the sandbox. Run hack/sandbox from outside."
  mkdir -p "$cache"
}

# take_turn waits until no other command is changing the sandbox.
take_turn() {
  exec 8>"$cache/sandbox.turn"
  flock 8
}

is_running() { ! flock --shared --nonblock "$alive" true; }

require_running() {
  if ! is_running || [[ ! -s $state/pid ]]; then die "the sandbox is not running. Start it with: hack/sandbox up"; fi
}

launch() {
  down
  say "Starting Kubernetes $kubernetes_version"
  mkdir -p "$state"/{log,pids,volumes}
  echo "$kubernetes_version" >"$state/version"
  # A copy, so that the sandbox outlives changes to the checkout.
  cp -r "$repo/hack/sandbox.d" "$state/scripts"
  # A kubelet refuses a feature gate that it does not know.
  if [[ $kubernetes_version == 1.3[01].* ]]; then sed -i '/CrashLoopBackOff/Id' "$state/scripts/etc/kubelet.yaml"; fi
  (
    flock 9
    setsid --fork env --ignore-environment PATH="$PATH" \
      unshare --net --mount --propagation slave --uts --ipc --pid --fork --kill-child \
      "$state/scripts/cgroups" enter "$state/cgroups" "$state/scripts/init" "$state" "$cache/kubernetes-$kubernetes_version/bin"
  ) 9>"$alive" 8>&- </dev/null &>"$state/log/init.log"
}

is_ready() {
  [[ -s $state/pid ]] && inside kubectl get serviceaccount default &&
    for node in $nodes; do inside kubectl wait --for condition=Ready --timeout 0 "node/node$node" || return; done &&
    inside getent hosts kubernetes.default
} &>/dev/null

wait_until_ready() {
  local deadline=$((SECONDS + 300))
  until is_ready; do
    is_running || die "the sandbox stopped while starting: $(tail -n 5 "$state/log/init.log")"
    ((SECONDS < deadline)) || die "the sandbox is not ready after five minutes. Its logs are in $state/log."
    sleep 1
  done
}

# enter COMMAND... replaces this process with COMMAND, inside the sandbox.
enter() {
  exec nsenter --target "$(<"$state/pid")" --net --mount --uts --pid -- \
    env --chdir "$PWD" KUDU_SANDBOX=/run/sandbox KUDU_HOME="$kudu_home" KUDU_CLIENT_HOME="$cache/client" \
    PATH="/run/sandbox/scripts/bin:/run/kubernetes:$PATH" \
    KUBECONFIG=/run/sandbox/kubeconfig KUBECACHEDIR=/run/sandbox/.kube/cache \
    CGO_ENABLED=0 GOPROXY=off NO_PROXY='*' no_proxy='*' "$@"
}

inside() { (enter "$@"); }

down() {
  while is_running; do
    if [[ -s $state/pid ]]; then kill -KILL "$(<"$state/pid")" 2>/dev/null || true; fi
    sleep 0.2
  done
  if [[ -f $state/cgroups ]]; then "$repo/hack/sandbox.d/cgroups" remove "$state/cgroups"; fi
  rm -rf "$state"
}

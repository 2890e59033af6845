# shellcheck shell=bash
# Shared by the scripts that run inside the sandbox, where its state folder is /run/sandbox.

# Node N is nodeN in zone-N, at 100.64.0.N, with its pods in 100.96.N.0/24.
# None of the networks is a private range, which Kudu would trust by default.
export nodes="1 2 3" node_network=100.64.0 pod_network=100.96 service_network=100.112

# supervise NAME COMMAND... keeps COMMAND running, with its output in log/NAME.log and its id in pids/NAME.
supervise() {
  local name=$1
  shift
  while :; do
    "$@" &
    echo $! >"/run/sandbox/pids/$name"
    wait $! || echo "$name exited with status $?"
    sleep 1
  done &>>"/run/sandbox/log/$name.log" &
}

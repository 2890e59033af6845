#!/usr/bin/env bash
# Usage: hand-off.sh RPC_PORT
# Makes a tserver that is about to stop hand its leaders off and finish its scans. It gives
# up when nothing moves, as with one-replica tablets, and never takes more than seven seconds.
set -uo pipefail

fewest=
idle_rounds=0
while ((SECONDS < 5 && idle_rounds < 6)); do
  answer=$(timeout -s KILL 2 kudu tserver quiesce start "$KUDU_HOST:$1" --error_if_not_fully_quiesced 2>&1)
  # Any other answer means that it is done, or that Kudu is not running.
  [[ $answer =~ ([0-9]+)\ tablet\ leaders\ and\ ([0-9]+)\ active ]] || break
  left=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
  if [[ -z $fewest ]] || ((left < fewest)); then fewest=$left idle_rounds=0; else ((++idle_rounds)); fi
  sleep 0.25
done
exit 0

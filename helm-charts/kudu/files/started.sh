#!/usr/bin/env bash
# Usage: started.sh WEB_ADDRESS SCRATCH
# The startup probe, which a rolling update waits for: the server has opened its tablets or its
# catalog, and has caught up with their leaders. The operator asks Raft itself, and needs less.
set -euo pipefail

config=$(dirname "$0")
address=$1
# Under steady writes, a follower is always a little behind.
allowed_lag=100

# shellcheck source-path=SCRIPTDIR source=ask.sh
source "$config/ask.sh"

# Prints the metric's highest value among the tablets, or -1 if none has it.
highest() {
  http_get "$address" "/metrics?metrics=$1" |
    awk 'BEGIN { most = -1 } $1 == "\"value\":" && $2 + 0 > most { most = $2 + 0 } END { print most }'
}

[[ $(http_get "$address" /healthz) == HTTP/1.?" 200 "* ]]
if [[ $(<"$config/managed") == true ]]; then exit 0; fi

steps=$(highest startup_progress_steps_remaining)
((steps == 0)) || { echo "Kudu is still opening its data." && exit 1; }
# A server that began empty has no leader to catch up with.
if [[ -e $2/began-empty ]]; then exit 0; fi
# A follower learns of its lag from the leader's next heartbeat.
sleep 2
lag=$(highest ops_behind_leader)
((lag <= allowed_lag)) || { echo "A replica is $lag operations behind its leader." && exit 1; }

#!/usr/bin/env bash
# Usage: started-secured.sh master|tserver RPC_PORT SCRATCH
# The startup probe where bash cannot read the web port. No RPC tool shows a replica's lag, so
# with the chart alone a rolling update waits for the data to open, and then for a fixed time.
set -euo pipefail

config=$(dirname "$0")
address=$KUDU_HOST:$2
catch_up_seconds=10

# shellcheck source-path=SCRIPTDIR source=ask.sh
source "$config/ask.sh"

: <>"/dev/tcp/127.0.0.1/$2"
if [[ $(<"$config/managed") == true ]]; then exit 0; fi

if [[ $1 == master ]]; then
  has_open_catalog "$address" || { echo "Kudu is still opening its catalog." && exit 1; }
else
  timeout 15 kudu remote_replica list "$address" --include_schema=false |
    awk '/^State: / { state = $2 } /^Data state: TABLET_DATA_READY/ && state ~ /NOT_|INITIALIZED|BOOTSTRAPPING/ { opening++ }
      END { if (opening) print "Kudu is still opening " opening " replicas."; exit opening > 0 }'
fi
[[ -e $3/began-empty ]] || sleep "$catch_up_seconds"

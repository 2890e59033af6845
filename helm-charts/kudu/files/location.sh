#!/usr/bin/env bash
# Usage: location.sh HOST
# Tells a master where a tserver is. The master keeps the answer until it restarts, so this fails
# for one that is not listed yet, which then registers with a later heartbeat.
set -euo pipefail

server=${1%%.*}
# With --master_client_location_assignment_enabled, a client must not seem near any one server.
if [[ $1 =~ ^[0-9.]+$ ]]; then echo /client && exit; fi
if [[ $server != "${POD_NAME%-master-*}"-tserver-* ]]; then echo /default && exit; fi

while read -r name location; do
  if [[ $name == "$server" || $name == "${server%-*}" ]]; then echo "$location" && exit; fi
done <"${0%/*}/locations"
echo "The location of $server is not known yet." >&2
exit 1

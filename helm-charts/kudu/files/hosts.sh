#!/usr/bin/env bash
# Usage: hosts.sh FILE
# Writes the /etc/hosts of Kudu's container. Kudu registers the canonical name of
# its host, and this makes that the name of the server's own Service.
set -euo pipefail

if [[ $POD_IP == *:* ]]; then
  echo "Kudu speaks only IPv4, and this pod's first address is $POD_IP. Run it on nodes whose primary address is IPv4." >&2
  exit 1
fi
printf '127.0.0.1 localhost\n%s %s %s\n' "$POD_IP" "$KUDU_HOST" "$POD_NAME" >"$1"

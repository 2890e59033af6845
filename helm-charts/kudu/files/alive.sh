#!/usr/bin/env bash
# Usage: alive.sh WEB_ADDRESS
# The liveness probe under SPNEGO, where the kubelet would take 401 for a failure. OPTIONS needs no login,
# and an HTTPS server hangs up on it. Either shows life: a frozen server's kernel accepts, and then is silent.

exec 3<>"/dev/tcp/${1/://}" || exit 1
trap '' PIPE
printf 'OPTIONS / HTTP/1.0\r\n\r\n' >&3
read -r -t 5 <&3 2>/dev/null
# A status above 128 is a timeout.
(($? <= 128))

# shellcheck shell=bash
# The hook before an upgrade, a rollback or a sync. The variables that begin with LIVE_ come from
# the release's ConfigMap, which still has the old values, and are unset if there is none yet.

: "${scratch:?}"

# Each line is "setting: value", and has advice to match in FIXED_ADVICE.
refuse_fixed_changes() {
  local line name
  while read -r line; do
    name=${line%%:*}
    if [[ $LIVE_FIXED == *"$name: "* ]] && ! grep -qxF "$line" <<<"$LIVE_FIXED"; then
      fail "$name cannot change from $(sed -n "s/^$name: //p" <<<"$LIVE_FIXED") to ${line#*: }." \
        "$(sed -n "s/^$name: //p" <<<"$FIXED_ADVICE")"
    fi
  done <<<"$FIXED"
}

# The masters also know the servers of a StatefulSet that was scaled by hand. They need not answer,
# so that an upgrade can repair them.
find_leaving() {
  local address silence
  tr , '\n' <<<"$LIVE_TSERVERS"
  read_registered || return 0
  while read -r _ address silence _; do
    if is_alive "$silence"; then echo "$address"; fi
  done <"$scratch/registered"
  read_placement || return 0
  awk '{ print $3 }' "$scratch/placement"
}

# A pool that still rolls has a server down at least this often.
is_steady() {
  local round
  for round in 1 2 3 4 5 6 7 8; do
    ksck_is_clean || return
    ((round == 8)) || sleep 2
  done
}

# Only one pool may roll, so its turn waits for the end of the last one's. One that is broken needs its turn to be repaired.
await_turn() {
  local address name=${TSERVER_PREFIX}$ROLLING_POOL
  [[ -n $ROLLING_POOL && $ROLLING_POOL != "$LIVE_ROLLING_POOL" ]] || return 0
  read_registered || return 0
  for address in ${LIVE_TSERVERS//,/ }; do
    [[ $(set_of "$address") != "${name/%-default/}" ]] || has_registered "$address" || return 0
  done
  persist 240 "Pool $ROLLING_POOL cannot restart while another may still be restarting" is_steady
}

prepare() {
  local address
  : "${LIVE_FIXED:=}" "${LIVE_TSERVERS:=}" "${LIVE_ROLLING_POOL:=}"
  if [[ -z $LIVE_FIXED${KUDU_MASTERS:-} ]]; then
    verdict "There is no cluster yet."
    return
  fi
  refuse_fixed_changes
  await_turn
  for address in $(find_leaving | sort -u); do
    if is_leaving "$address"; then leaving+=("$address"); fi
  done
  if ((${#leaving[@]})); then drain; else verdict "No tserver is to be removed."; fi
}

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

prepare() {
  local address
  : "${LIVE_FIXED:=}" "${LIVE_TSERVERS:=}"
  if [[ -z $LIVE_FIXED${KUDU_MASTERS:-} ]]; then
    verdict "There is no cluster yet."
    return
  fi
  refuse_fixed_changes
  for address in $(find_leaving | sort -u); do
    if is_leaving "$address"; then leaving+=("$address"); fi
  done
  if ((${#leaving[@]})); then drain; else verdict "No tserver is to be removed."; fi
}

# shellcheck shell=bash
# The hook after an install, an upgrade, a rollback or a sync. It goes by what Kudu shows, not by
# what was changed, so a new run resumes an old one.

: "${scratch:?}"

every_tserver_has_registered() {
  local address
  read_registered || return
  for address in ${TSERVERS//,/ }; do
    has_registered "$address" || blocked "$address has not registered with the masters." || return
  done
}

# ksck fails on a removed server until then. One that still runs would register again.
unregister_removed() {
  local uuid address silence
  read_registered || return
  while read -r uuid address silence _; do
    is_leaving "$address" || continue
    ! is_alive "$silence" || blocked "$address still runs." || return
    ask_kudu tserver unregister "$KUDU_MASTERS" "$uuid" --force_unregister_live_tserver || return
    echo "Unregistered $address."
  done <"$scratch/registered"
}

# Masters do not restart for a change of the count.
set_default_replicas() {
  local address
  for address in ${KUDU_MASTERS//,/ }; do
    ask_kudu master set_flag "$address" default_num_replicas "$DEFAULT_REPLICAS" || return
  done
}

# Empty servers in maintenance at the top of a StatefulSet's range were drained for an upgrade that did not
# go through. Any other is taken for a person's doing.
reopen_drained() {
  local uuid address replicas finished=''
  read_registered || return
  for address in $(tr , '\n' <<<"$TSERVERS" | sed '1!G;h;$!d'); do
    uuid=$(in_maintenance_at "$address")
    [[ -n $uuid ]] || finished=$(set_of "$address")
    [[ $(set_of "$address") != "$finished" ]] || continue
    if replicas=$(count_replicas "$address") && ((replicas == 0)); then
      ask_kudu tserver state exit_maintenance "$KUDU_MASTERS" "$uuid" || return
      echo "Took $address out of maintenance."
    fi
  done
  read_registered
}

# True if a server has less than three quarters of its share, as a new one has. The small
# differences that new tables bring are no reason to move data on every sync.
is_uneven() {
  local address
  for address in ${TSERVERS//,/ }; do count_placed_on "$address"; done | sort -n |
    awk 'NR == 1 { least = $1 } { most = $1; sum += $1 } END { exit !(most - least > 1 && least < 0.75 * sum / NR) }'
}

# True if one of three or more locations holds a tablet's majority, as after Kudu has healed during a zone's outage.
is_crowded() {
  awk 'FILENAME ~ /locations$/ { at[$1] = $2; if (!seen[$2]++) locations++; next }
    { all[$1]++; if (++here[$1, at[$2]] > most[$1]) most[$1] = here[$1, at[$2]] }
    END { for (tablet in all) if (locations > 2 && all[tablet] > 2 && most[tablet] * 2 > all[tablet]) exit 0; exit 1 }' \
    "$scratch/locations" "$scratch/placement"
}

nobody_is_in_maintenance() { ! grep -q ' MAINTENANCE_MODE$' "$scratch/registered"; }

# This Job outlives a Helm that timed out, and must not fill the servers that a later run drains.
yield_to_a_drain() {
  local scratch
  scratch=$(mktemp -d)
  while ! read_registered || nobody_is_in_maintenance; do sleep 2; done
  verdict "Stopped rebalancing, because a tserver was put in maintenance."
  kill "$1"
}

settle() {
  local job=$BASHPID
  persist 600 "The cluster has not come up" every_tserver_has_registered
  persist 120 "Cannot set the default replication factor" set_default_replicas
  persist 120 "Cannot unregister the removed tservers" unregister_removed
  persist 45 "Cannot take the drained tservers out of maintenance" reopen_drained
  persist 45 "Cannot tell whether to rebalance" read_placement
  persist 45 "Cannot tell whether to rebalance" read_locations
  if ! nobody_is_in_maintenance; then
    verdict "Not rebalancing while a tserver is in maintenance, where Kudu does not heal its tablets either. If a drain left it so," \
      "run: kudu tserver state exit_maintenance $KUDU_MASTERS $(awk '$4 == "MAINTENANCE_MODE" { print $1; exit }' "$scratch/registered")"
  elif [[ $REBALANCE != true ]] || ! { is_uneven || is_crowded; }; then
    verdict "Every tserver has registered, and there is nothing to move."
  else
    yield_to_a_drain "$job" &
    # shellcheck disable=SC2064 # The watcher's id is known only now.
    trap "kill $! 2>/dev/null" EXIT
    # A rolling update may still be under way.
    persist 600 "Cannot rebalance" ksck_is_clean
    rebalance
  fi
}

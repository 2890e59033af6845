# shellcheck shell=bash
# Empties the tservers at the addresses in "leaving". It keeps no state, so a new run resumes an old one.

: "${scratch:?}"

leaving=()
in_maintenance=()

require_room_for_every_table() {
  local deleted count tables
  count=$(tr , '\n' <<<"$TSERVERS" | wc -l)
  for deleted in false true; do
    ask_kudu table list "$KUDU_MASTERS" --show_table_info --soft_deleted_only=$deleted >"$scratch/tables" || return
    tables=$(awk -v count="$count" '$NF ~ /^live_row_count:/ && substr($(NF - 1), 14) + 0 > count' "$scratch/tables" | sed 's/\(.\) num_tablets:.*/\1/' | head -n 5)
    if [[ -n $tables ]]; then
      fail "Cannot go down to $count tservers: these tables have more replicas than that: ${tables//$'\n'/, }." \
        "Raise tserver.replicas or those of a pool, or lower their replication factor. Soft-deleted tables count too."
    fi
  done
}

# Sets left to the number of replicas on the leaving servers: by each server's own count, or by
# the catalog's if that is higher. A silent server is empty only if the catalog is complete and says so.
count_left() {
  local address own placed uuid
  left=0
  read_registered && read_placement || return
  for address in "${leaving[@]}"; do
    placed=$(count_placed_on "$address")
    if own=$(count_replicas "$address"); then
      grep -qF " $address " "$scratch/registered" || blocked "$address has not registered with the masters." || return
      left=$((left + (own > placed ? own : placed)))
    elif ((placed)); then
      # An earlier run may have left it in maintenance, where Kudu would never replace them.
      uuid=$(in_maintenance_at "$address")
      [[ -z $uuid ]] || ask_kudu tserver state exit_maintenance "$KUDU_MASTERS" "$uuid" || return
      blocked "$address does not answer, and holds $placed replicas. Bring it back, or wait until Kudu has replaced them." || return
    else
      ask_kudu table list "$KUDU_MASTERS" --soft_deleted_only >"$scratch/tables" || return
      ! grep -q . "$scratch/tables" || blocked "$address does not answer, and may hold part of a soft-deleted table." || return
    fi
  done
}

# The servers that an upgrade adds start only after this hook, too late to take the data.
refuse_a_swap() {
  local address
  for address in ${TSERVERS//,/ }; do
    if [[ ,${LIVE_TSERVERS:-$TSERVERS}, != *",$address,"* ]] && ! grep -qF " $address " "$scratch/registered"; then
      fail "This upgrade adds ${address%%.*}, and removes ${leaving[0]%%.*}, whose data must move first." \
        "Add the new tservers in one upgrade, and remove the old ones in the next."
    fi
  done
}

# Maintenance mode keeps new replicas off a server, until the next hook unregisters it.
enter_maintenance() {
  local uuid address state
  in_maintenance=()
  while read -r uuid address _ state; do
    is_leaving "$address" || continue
    in_maintenance+=("$uuid")
    [[ $state == MAINTENANCE_MODE ]] || ask_kudu tserver state enter_maintenance "$KUDU_MASTERS" "$uuid" || return
  done <"$scratch/registered"
}

# The servers stay after all, and Kudu does not heal the tablets of one in maintenance.
exit_maintenance() {
  local uuid
  for uuid in "${in_maintenance[@]}"; do ask_kudu tserver state exit_maintenance "$KUDU_MASTERS" "$uuid"; done
}

# Writes a line for each replica that a running server holds: tablet, server's UUID, address.
read_held() {
  local uuid address silence
  read_registered || return
  while read -r uuid address silence _; do
    is_alive "$silence" || continue
    list_replicas "$address" | sed "s/\$/ $uuid $address/" || blocked "$address does not answer." || return
  done <"$scratch/registered" >"$scratch/held"
}

# Prints a staying server that lacks the tablet: the emptiest of those whose location has the fewest
# of its staying replicas. With none, a move that is under way is resumed.
target_for() {
  awk -v tablet="$1" '
    FILENAME ~ /locations$/ { at[$1] = $2; next }
    FILENAME ~ /held$/ { load[$2]++; if ($1 == tablet) holds[$2] = 1; next }
    $4 == "NONE" && holds[$1] { crowd[at[$1]]++ }
    $4 == "NONE" && $3 < 5000 && !holds[$1] { candidates[++count] = $1 }
    END {
      for (i = 1; i <= count; i++) {
        rank = crowd[at[candidates[i]]] * 1e6 + load[candidates[i]]
        if (best == "" || rank < least) { best = candidates[i]; least = rank }
      }
      print best
    }' "$scratch/locations" "$scratch/held" "$scratch/registered"
}

# The rebalancer does not see soft-deleted and system tables.
move_one_by_one() {
  local replicas replica tablet uuid address target
  read_held && read_locations || return
  mapfile -t replicas <"$scratch/held"
  for replica in "${replicas[@]}"; do
    read -r tablet uuid address <<<"$replica"
    is_leaving "$address" || continue
    target=$(target_for "$tablet")
    echo "Moving tablet $tablet off $address."
    run_kudu tablet change_config move_replica "$KUDU_MASTERS" "$tablet" "$uuid" "$target" || return
    echo "$tablet $target" >>"$scratch/held"
  done
}

move_replicas_off() {
  # The rebalancer is faster, but cannot drain without evening out the rest.
  if [[ $REBALANCE == true ]]; then
    run_kudu cluster rebalance "$KUDU_MASTERS" --move_replicas_from_ignored_tservers \
      --ignored_tservers="$(IFS=, && echo "${in_maintenance[*]}")" || return
  fi
  move_one_by_one
}

# No tool's exit code ends the drain. Only two counts of zero in a row do, since a server can
# still receive a replica that was placed just before its maintenance began.
drain_round() {
  local left was_empty=$empty
  empty=false
  require_room_for_every_table && count_left || return
  ((left == 0)) || refuse_a_swap
  enter_maintenance || return
  if [[ -z $fewest ]] || ((left < fewest)); then
    fewest=$left
    made_progress
  fi
  if ((left == 0)); then
    empty=true
    $was_empty || blocked "counting the replicas once more."
  else
    move_replicas_off && blocked "$left replicas were left on ${leaving[*]} at the last count."
  fi
}

drain() {
  local fewest='' empty=false
  echo "Draining ${leaving[*]}."
  trap exit_maintenance EXIT
  persist 45 "Cannot show that the tservers to be removed are empty" drain_round
  trap - EXIT
  verdict "No replica is left on ${leaving[*]}."
}

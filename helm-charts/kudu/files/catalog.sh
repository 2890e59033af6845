# shellcheck shell=bash
# Decides whether a master may start. Left alone, Kudu would serve an empty catalog over
# existing data. Sourced by start.sh after ask.sh and disks.sh.

: "${config:?}" "${scratch:?}"

# The ID of the tablet that holds the masters' catalog.
catalog=00000000000000000000000000000000

# A joining master first creates an empty catalog, whose Raft configuration has the index -1,
# and then replaces it by a copy of the leader's. What cannot be read is left for Kudu to judge.
join_was_interrupted() {
  local wal state
  [[ -e $(first_disk)/joining ]] || return 1
  wal=$(flag fs_wal_dir)
  state=$(
    kudu pbc dump "$wal/tablet-meta/$catalog"
    kudu pbc dump "$wal/consensus-meta/$catalog"
  ) || return 1
  grep -qE '^ *(tablet_data_state: TABLET_DATA_(COPYING|DELETED)|opid_index: -1)$' <<<"$state" && return 0
  rm "$(first_disk)/joining"
  return 1
}

# Without its log, a catalog that was never flushed would open as an empty one.
has_catalog() {
  local wal
  wal=$(flag fs_wal_dir)
  [[ -e $wal/consensus-meta/$catalog && -e $wal/tablet-meta/$catalog ]] &&
    compgen -G "$wal/wals/$catalog*/wal-*" >/dev/null && has_data_dir && ! join_was_interrupted
}

# True if the disk holds only the first steps of a first start, or none of them. Any other
# file, or a gap in the steps, means that there may have been a catalog.
is_half_formatted() (
  wal=$(flag fs_wal_dir) data=$(flag fs_data_dirs)
  # What Kudu creates before the catalog's Raft configuration, in its order.
  steps=("$data/instance" "$wal/instance" "$wal/wals" "$wal/tablet-meta" "$wal/consensus-meta"
    "$data/data" "$data/data/block_manager_instance" "$wal/tablet-meta/$catalog")
  gap=false
  for path in "${steps[@]}"; do
    if [[ ! -e $path ]]; then gap=true; elif $gap; then return 1; fi
  done
  shopt -s globstar nullglob dotglob
  for path in "$wal"/**/* "$data"/**/*; do
    [[ " ${steps[*]} " == *" $path "* || $path == *.kudutmp* || $path == */hole_punch_test_file ]] || return 1
  done
)

# Without the operator nobody withdraws the permission to found a cluster, so an empty master looks
# for an older one. It sets evidence if it finds any, and silent if a tserver does not answer.
# Other masters need not answer: those that are empty too are waiting here.
look_for_data() {
  local address tservers replicas
  for address in ${masters//,/ }; do
    if [[ $address != "$(own_address)" ]] && serves_catalog "$address" "$(flag webserver_port)"; then
      evidence="$address has a catalog"
      return
    fi
  done
  tservers=$(<"$config/tservers")
  for address in ${tservers//,/ }; do
    [[ $shown_empty != *" $address "* ]] || continue
    if ! replicas=$(count_replicas "$address"); then
      silent=$address
    elif ((replicas)); then
      evidence="$address holds $replicas replicas"
      return
    else
      shown_empty+=" $address "
    fi
  done
}

# Sets permission to join, found or nothing, and masters to the list that goes with it.
decide_permission() {
  local may_join may_found
  may_join=$(<"$config/mayJoin") may_found=$(<"$config/mayFound")
  # Read last, so that it is never older than the permission.
  masters=$(<"$config/masters")
  permission='' evidence='' silent=''
  [[ ,$masters, == *",$(own_address),"* ]] || return 0
  # With nobody else in its list, a master that is meant to join would found a cluster.
  if [[ $may_join == "${POD_NAME##*-}" && $masters == *,* ]]; then
    permission="join"
  elif [[ $may_found == true ]]; then
    if [[ $(<"$config/managed") != true ]]; then look_for_data; fi
    if [[ -z $evidence$silent ]]; then permission="found"; fi
  fi
}

# A silent tserver may hold data, or may be a new one that is still starting.
read_permission() {
  local silent said='' shown_empty=''
  decide_permission
  while [[ -n $silent && -z $evidence ]]; do
    if [[ $silent != "$said" ]]; then echo "Waiting for $silent to show that it holds no data, before founding a cluster."; fi
    said=$silent
    sleep 1
    decide_permission
  done
}

explain_refusal() {
  if [[ -n $evidence ]]; then
    echo "EmptyMaster: this master's disk holds no complete catalog, but $evidence, so it does not found a new" \
      "cluster. Restore its volume. If the other masters have a leader, you can instead run 'kudu master remove' for" \
      "this one, and upgrade with operator.mayJoin=${POD_NAME##*-} until it has joined."
  else
    echo "EmptyMaster: this master's disk holds no complete catalog, and it may neither found a cluster nor join one," \
      "since it could serve an empty catalog over existing data. The operator lets it join once the other masters" \
      "have a leader. If they cannot have one, restore this master's volume."
  fi
}

# A pod's first refusal comes at once, which puts the reason into its status. Later starts
# wait, so that a permission is not held up by Kubernetes' back-off.
wait_for_permission() {
  local tries=0 evidence
  if [[ -e $scratch/refused-empty ]]; then tries=120; fi
  read_permission
  if [[ -z $permission ]] && ((tries)); then echo "Waiting for permission to start. $(explain_refusal)"; fi
  while [[ -z $permission ]] && ((tries--)); do
    sleep 1
    read_permission
  done
  if [[ -z $permission ]]; then
    touch "$scratch/refused-empty"
    refuse "$(explain_refusal)"
  fi
}

# Kudu creates the catalog only in the run that formats the disk, so an interrupted first
# start never recovers by itself. Sets masters.
prepare_empty_master() {
  local permission disk
  disk=$(first_disk)
  require_readable
  wait_for_permission
  read_flags
  # A founder has no other copy to fall back on, so it keeps whatever may have been a catalog.
  if [[ $permission == join || -e $disk/starting-over ]] || is_half_formatted; then
    touch "$disk/starting-over"
    set_aside
    rm -f "$disk/joining" "$disk/starting-over"
  fi
  if [[ $permission == join ]]; then touch "$disk/joining"; else touch "$scratch/began-empty"; fi
  wait_for_names "$masters"
}

# From its start until all masters have answered it, Kudu adds itself to a Raft configuration that lacks it.
# That would undo the operator's removal of this master, just before its disk is deleted.
may_add_itself() {
  [[ $(<"$config/managed") != true || -e $(first_disk)/joining || $(<"$config/mayJoin") == "${POD_NAME##*-}" ]]
}

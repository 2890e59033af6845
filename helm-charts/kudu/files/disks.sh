# shellcheck shell=bash
# The checks of a server's disks. Sourced by start.sh, which defines flag and refuse.

# The ID of the tablet that holds the masters' catalog.
catalog=00000000000000000000000000000000

# Prints where data-0 is mounted.
first_disk() {
  local dirs
  dirs=$(flag fs_data_dirs)
  dirname "${dirs%%,*}"
}

# Other servers know this one by its address, and Kudu fails the replicas of a directory that has gone.
check_stored_format() {
  local file bind format
  file=$(first_disk)/stored-format
  bind=$(flag rpc_bind_addresses)
  format="address=$KUDU_HOST:${bind##*:} wal=$(flag fs_wal_dir) data=$(flag fs_data_dirs)"
  if [[ ! -s $file ]]; then
    echo "$format" >"$file.new"
    mv "$file.new" "$file"
  elif [[ $(<"$file") != "$format" ]]; then
    refuse "StoredFormatMismatch: this disk belongs to a server with $(<"$file"), but the pod has $format." \
      "Restore the cluster's earlier name, namespace, clusterDomain, RPC port and storage."
  fi
}

# Without its log, a catalog that was never flushed would open as an empty one.
has_catalog() {
  local wal
  wal=$(flag fs_wal_dir)
  [[ -e $wal/consensus-meta/$catalog ]] && compgen -G "$wal/wals/$catalog*/wal-*" >/dev/null
}

# True if the disk holds only the first steps of a first start, or none of them. Any other
# file, or a gap in the steps, means that there may have been a catalog.
is_unfinished() (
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

# Kudu creates the catalog only in the run that formats the disk, so an interrupted first start never recovers.
prepare_to_found() {
  local may_found=$1 moving dir
  moving=$(first_disk)/half-formatted.moving
  if [[ ! -d $moving ]] && ! is_unfinished; then
    [[ $may_found == true ]] || refuse "DamagedCatalog: this master's disk has been used, but the catalog's" \
      "log or Raft configuration is missing from $(flag fs_wal_dir). Nothing was changed. Restore this master's volume."
    return
  fi
  [[ $may_found == true ]] || refuse "EmptyMaster: this master's disk holds no catalog, but the cluster has" \
    "already been founded. Starting could serve an empty catalog over existing data. Restore this master's volume."

  # The folder keeps its interim name until both are in it, so an interrupted move is finished next time.
  for dir in "$(flag fs_wal_dir)" "$(flag fs_data_dirs)"; do
    if [[ -e $dir ]]; then
      mkdir -p "$moving"
      mv "$dir" "$moving/"
    fi
  done
  if [[ -d $moving ]]; then
    dir=${moving%.moving}-$(date -u +%Y%m%dT%H%M%S.%N)
    mv "$moving" "$dir"
    echo "Moved the remains of an interrupted first start to $dir."
  fi
}

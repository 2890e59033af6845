# shellcheck shell=bash
# The checks of any server's disks. Sourced by start.sh, which defines flag and refuse.

data_dirs() { flag fs_data_dirs | tr , ' '; }

# Prints where data-0 is mounted.
first_disk() {
  local dirs
  dirs=$(flag fs_data_dirs)
  dirname "${dirs%%,*}"
}

own_address() {
  local bind
  bind=$(flag rpc_bind_addresses)
  echo "$KUDU_HOST:${bind##*:}"
}

# Other servers know this one by its address, and Kudu fails the replicas of a directory that has gone.
check_stored_format() {
  local file format
  file=$(first_disk)/stored-format
  format="address=$(own_address) wal=$(flag fs_wal_dir) data=$(flag fs_data_dirs)"
  if [[ ! -s $file ]]; then
    echo "$format" >"$file.new"
    mv "$file.new" "$file"
  elif [[ $(<"$file") != "$format" ]]; then
    refuse "StoredFormatMismatch: this disk belongs to a server with $(<"$file"), but the pod has $format." \
      "Restore the cluster's earlier name, namespace, clusterDomain, RPC port and storage."
  fi
}

# A file that cannot be seen must not pass for one that is lost.
require_readable() {
  local dir errors
  for dir in $(flag fs_wal_dir) $(data_dirs); do
    errors=$({ ls "${dir%/*}" && if [[ -e $dir ]]; then ls -R "$dir"; fi; } 2>&1 >/dev/null) ||
      refuse "UnreadableDisk: ${errors%%$'\n'*}. Nothing was changed. Check the volume, and that" \
        "the pod runs as the user that wrote it."
  done
}

# Kudu opens with one data directory left, and creates the others again.
has_data_dir() {
  local dir
  for dir in $(data_dirs); do
    if [[ -e $dir/data/block_manager_instance ]]; then return 0; fi
  done
  return 1
}

tserver_can_open() {
  local wal
  wal=$(flag fs_wal_dir)
  [[ -d $wal/wals && -d $wal/tablet-meta && -d $wal/consensus-meta ]] && has_data_dir
}

# Kudu formats only empty directories. Each is renamed on its own disk, and nothing is deleted.
set_aside() {
  local dir suffix
  require_readable
  suffix=set-aside-$(date -u +%Y%m%dT%H%M%S.%N)
  for dir in $(flag fs_wal_dir) $(data_dirs); do
    if [[ -e $dir ]]; then
      mv "$dir" "$dir.$suffix"
      echo "Kudu cannot start from what is left on its disks. Moved $dir to $dir.$suffix."
    fi
  done
}

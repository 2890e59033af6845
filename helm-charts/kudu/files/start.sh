#!/usr/bin/env bash
# Usage: start.sh master|tserver|tserver-POOL TERMINATION_LOG SCRATCH
# Checks the disks, then runs one Kudu server with the flags in this folder. Kubernetes
# updates this folder while the pod runs. SCRATCH is a folder that lasts as long as the pod.
set -euo pipefail

group=$1
role=${group%%-*}
termination_log=$2
scratch=$3
config=$(dirname "$0")

# shellcheck source-path=SCRIPTDIR source=ask.sh
source "$config/ask.sh"
# shellcheck source-path=SCRIPTDIR source=disks.sh
source "$config/disks.sh"
# shellcheck source-path=SCRIPTDIR source=catalog.sh
source "$config/catalog.sh"
# shellcheck source-path=SCRIPTDIR source=external.sh
source "$config/external.sh"

# They are passed as arguments, because Kudu skips a flag file's bad lines in silence.
read_flags() { mapfile -t flags <"$config/$group.flags"; }

# Prints the value of the named flag, or nothing.
flag() {
  local line
  for line in "${flags[@]}"; do
    if [[ $line == "--$1="* ]]; then printf '%s' "${line#*=}"; fi
  done
}

# Ends the container with a reason that Kubernetes shows in the pod's status.
refuse() {
  echo "$*" >&2
  echo "$*" >"$termination_log"
  exit 1
}

# A first start that fails halfway leaves a master's disk unusable. A keytab has two bytes of length before each part of a name.
require_own_key() {
  local keytab principal
  keytab=$(flag keytab_file) principal=$(flag principal)
  [[ -z $keytab || $(tr -c '[:graph:]' ' ' <"$keytab") == *"${principal#*@}  kudu "?"$KUDU_HOST "* ]] ||
    refuse "MissingPrincipal: the keytab has no key for ${principal/_HOST/$KUDU_HOST}. Create that principal, add it to the keytab, and update the Secret."
}

# In krb5.conf, the first setting wins.
override_kerberos_settings() {
  [[ -n ${KRB5_CONFIG:-} ]] || return 0
  {
    echo '[libdefaults]'
    # A joining master asks for the others' tickets by their IP addresses.
    if [[ -e $(first_disk)/joining ]]; then printf '%s = true\n' rdns dns_canonicalize_hostname; fi
    # Outside clients bring tickets for the name that they dialled.
    if [[ -n $(flag rpc_proxied_addresses) ]]; then echo 'ignore_acceptor_hostname = true'; fi
    echo "include $KRB5_CONFIG"
  } >"$scratch/krb5.conf"
  export KRB5_CONFIG=$scratch/krb5.conf
}

# Kudu knows nothing of cgroups, and its limit only slows writers down, so it needs headroom.
# A block cache above half of the memory pressure threshold causes constant flushing.
add_memory_flags() {
  local limit=$((KUDU_MEMORY_BYTES * 3 / 4)) pressure=60 chosen
  chosen=$(flag memory_limit_hard_bytes)
  if [[ -z $chosen ]]; then flags+=("--memory_limit_hard_bytes=$limit"); fi
  if [[ $chosen =~ ^[1-9][0-9]*$ ]]; then limit=$chosen; fi
  chosen=$(flag memory_pressure_percentage)
  if [[ $chosen =~ ^[1-9][0-9]?$ ]]; then pressure=$chosen; fi
  if [[ -z $(flag block_cache_capacity_mb) ]]; then
    local cache=$((limit * pressure / 100 / 3 / 1048576))
    flags+=("--block_cache_capacity_mb=$((cache > 0 ? cache : 1))")
  fi
}

# A tserver exits if any master's name is unknown, and DNS lags behind new Services.
wait_for_names() {
  local addresses address
  IFS=, read -ra addresses <<<"$1"
  for address in "${addresses[@]}"; do
    until getent ahostsv4 "${address%:*}" >/dev/null; do
      echo "Waiting for ${address%:*} to resolve. If this goes on, check cluster DNS and clusterDomain."
      sleep 1
    done
  done
}

record_crash_reason() {
  local reason
  reason=$(awk -f "$config/crash-reason.awk")
  echo "$reason" >"$termination_log"
}

run_kudu() {
  local status=0
  # The recorder inherits the pipe to cat, so the pipeline ends only once it has written.
  kudu "$role" run "${flags[@]}" 2>&1 | tee >(record_crash_reason) | cat || status=$?
  if ((status == 128 + 9)); then
    echo "Kudu was killed, most likely for lack of memory." >"$termination_log"
  fi
  return "$status"
}

is_suspended() { [[ $(<"$config/suspend") == "$POD_NAME" ]]; }

wait_while_suspended() {
  is_suspended || return 0
  printf '%s\n' "--fs_wal_dir=$(flag fs_wal_dir)" "--fs_data_dirs=$(flag fs_data_dirs)" >"$scratch/dirs.flags"
  echo "Suspended: Kudu does not start while suspend names this pod. To check its disks, run:"
  echo "  kubectl exec $POD_NAME -- kudu fs check --flagfile=$scratch/dirs.flags"
  while is_suspended; do sleep 1; done
  read_flags
}

main() {
  local masters
  read_flags
  wait_while_suspended
  require_own_key
  check_stored_format
  rm -f "$scratch/began-empty"
  wait_for_external_address
  if [[ $role == master ]]; then
    if has_catalog; then masters=$(<"$config/masters"); else prepare_empty_master; fi
    # The operator learns of the next lost disk only from a new first refusal.
    rm -f "$scratch/refused-empty"
    flags+=("--master_addresses=$masters")
    if ! may_add_itself; then flags+=(--master_auto_join_cluster=false); fi
  else
    tserver_can_open || { set_aside; touch "$scratch/began-empty"; }
    masters=$(<"$config/tserverMasters")
    wait_for_names "$masters"
    flags+=("--tserver_master_addrs=$masters")
  fi
  add_memory_flags
  add_external_flags
  override_kerberos_settings
  run_kudu
}

# Kudu has no graceful shutdown: on SIGTERM it only prints a stack trace, and its
# log makes a kill safe. Job control puts main and its children in one process group.
trap 'kill -KILL %1; exit 0' TERM INT
set -m
main &
set +m
wait "$!"

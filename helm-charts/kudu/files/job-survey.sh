# shellcheck shell=bash
# What the hooks read from Kudu. TSERVERS holds the addresses that the new values ask for.

: "${scratch:?}"

is_wanted() { [[ ,$TSERVERS, == *",$1,"* ]]; }

# Servers that are not this release's are left alone.
is_leaving() { [[ $1 == "$TSERVER_PREFIX"* ]] && ! is_wanted "$1"; }

# Writes a line for each registered tserver: UUID, address, milliseconds of silence, state.
read_registered() {
  ask_kudu tserver list "$KUDU_MASTERS" --columns=uuid,rpc-addresses,heartbeat,state --format=csv >"$scratch/list" || return
  # Of a server that they have not heard from since they started, the masters may still list the maintenance mark.
  awk -F, 'NF && $2 == "" { $2 = "unknown"; $3 = 1e9 } NF { printf "%s %s %.0f %s\n", $1, $2, $3, $4 }' "$scratch/list" >"$scratch/registered"
}

# Writes a line for each registered tserver: UUID, location.
read_locations() {
  ask_kudu tserver list "$KUDU_MASTERS" --columns=uuid,location --format=csv >"$scratch/list" || return
  awk -F, 'NF { print $1, $2 }' "$scratch/list" >"$scratch/locations"
}

# Prints the name of the StatefulSet that an address belongs to.
set_of() {
  local pod=${1%%.*}
  echo "${pod%-*}"
}

# Prints the UUID of the tserver at an address, if it is in maintenance.
in_maintenance_at() { awk -v address="$1" '$2 == address && $4 == "MAINTENANCE_MODE" { print $1; exit }' "$scratch/registered"; }

# Tservers report every second.
is_alive() { (($1 < 5000)); }

# True if the server at an address reports to the masters, by the last read_registered.
has_registered() {
  local silence
  silence=$(awk -v address="$1" '$2 == address { print $3 }' "$scratch/registered" | sort -n | head -n 1)
  [[ -n $silence ]] && is_alive "$silence"
}

# Writes a line for each replica in the leading master's catalog: tablet, server's UUID, address.
read_placement() {
  local leader
  if web_is_secured; then
    # Slower, since it opens every table.
    ask_kudu table list "$KUDU_MASTERS" --list_tablets --list_table_output_format=json_compact >"$scratch/list" || return
    sed 's/"uuid":/"server_uuid":/g; s/"host_port":/"addr":/g' "$scratch/list" >"$scratch/dump"
  else
    ask_kudu master list "$KUDU_MASTERS" --columns=role,http-addresses --format=csv >"$scratch/list" || return
    leader=$(sed -n 's/^LEADER,//p' "$scratch/list")
    dump_catalog "$leader" >"$scratch/dump" || blocked "the leading master did not show its catalog." || return
  fi
  grep -oE '"(tablet_id|server_uuid|addr)":"[^"]*"' "$scratch/dump" | awk -F '"' '
    $2 == "tablet_id" { tablet = $4 }
    $2 == "server_uuid" { uuid = $4 }
    $2 == "addr" { print tablet, uuid, $4 }' >"$scratch/placement"
  return 0
}

count_placed_on() { awk -v address="$1" '$3 == address { count++ } END { print count + 0 }' "$scratch/placement"; }

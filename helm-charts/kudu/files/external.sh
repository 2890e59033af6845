# shellcheck shell=bash
# The port and the address for clients outside Kubernetes. Sourced by start.sh, which defines flag.
# shellcheck disable=SC2154 # It sets the variables too.

count_addresses() { awk -F , '{ count = NF } END { print count + 0 }' "$1"; }

# Sets port and address, and fails if this server has none.
read_external_address() {
  read -r _ port address < <(awk -v pod="$POD_NAME" '$1 == pod' "$config/external")
  if [[ $address == :* ]]; then address=$POD_NODE_IP$address; fi
  [[ -n $address ]]
}

# A master also tells clients of the others.
knows_external_masters() {
  [[ $role != master ]] || (($(count_addresses "$config/externalMasters") >= $(count_addresses "$config/masters")))
}

# A new server waits, or it would be given tablets that outside clients cannot reach.
# One that holds data never waits for a load balancer.
wait_for_external_address() {
  local port address said=
  if [[ -e $(flag fs_wal_dir)/instance ]]; then return 0; fi
  while [[ -s $config/external ]] && ! { read_external_address && knows_external_masters; }; do
    if [[ -z $said ]]; then echo "Waiting for an outside address. If this goes on, see the events of the Service $POD_NAME-ext."; fi
    said=true
    sleep 1
  done
}

add_external_flags() {
  local port address
  read_external_address || return 0
  flags+=("--rpc_proxied_addresses=0.0.0.0:$port" "--rpc_proxy_advertised_addresses=$address")
  if [[ $role == master ]]; then flags+=("--master_rpc_proxy_advertised_addresses=$(<"$config/externalMasters")"); fi
}

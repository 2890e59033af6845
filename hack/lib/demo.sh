# shellcheck shell=bash
# The demo itself. It runs inside the sandbox, in the repository's root.
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source hack/lib/common.sh

table='{"table_name": "events", "num_replicas": 3,
  "schema": {"key_column_names": ["key"],
    "columns": [{"column_name": "key", "column_type": "INT64"}, {"column_name": "value", "column_type": "STRING"}]},
  "partition": {"hash_partitions": [{"columns": ["key"], "num_buckets": 20}]}}'

# follow prints the plan as it advances, until the current spec is Ready.
follow() {
  local line shown='' start=$SECONDS
  while ((SECONDS - start < 300)); do
    line=$(kubectl get kudu demo --output json | jq --raw-output '
      select(.status.observedGeneration == .metadata.generation) | .status
      | (.conditions[] | select(.type == "Ready")) as $ready
      | if $ready.status == "True" then "Ready" else .plan.summary // $ready.message end')
    if [[ -n $line && $line != "$shown" ]]; then printf '%5ds  %s\n' $((SECONDS - start)) "$line"; fi
    shown=$line
    if [[ $line == Ready ]]; then return; fi
    sleep 0.5
  done
  die "the cluster is not ready after five minutes. See why with: hack/sandbox exec kubectl describe kudu demo"
}

# show_servers counts replicas and leaders as Kudu's own ksck sees them.
show_servers() {
  local report
  # A passing fault, such as an election, does not change the counts.
  report=$(kudu cluster ksck "$masters" --ksck_format=json_compact 2>/dev/null) || true
  printf '\n  %-16s %-8s %9s %8s\n' TSERVER ZONE REPLICAS LEADERS
  jq --raw-output '(.tserver_summaries | INDEX(.uuid)) as $servers | [.tablet_summaries[].replicas[]] | group_by(.ts_address)[]
    | [(.[0].ts_address | split(".")[0]), $servers[.[0].ts_uuid].location // "-", length, (map(select(.is_leader)) | length)] | @tsv' <<<"$report" |
    xargs printf '  %-16s %-8s %9d %8d\n'
  echo
}

scale() {
  say "kubectl scale kudu/demo --replicas=$1"
  kubectl scale kudu/demo --replicas="$1" >/dev/null
  follow
  show_servers
}

say "kubectl apply -f config/samples/sandbox.yaml"
kubectl apply --filename config/samples/sandbox.yaml >/dev/null
follow
masters=$(kubectl get configmap demo-connection --output 'jsonpath={.data.masterAddresses}')

say "Creating the table events, which Apache's Java client will write and scan throughout"
if [[ -n $(kudu table list "$masters" --tables=events) ]]; then kudu table delete "$masters" events; fi
kudu table create "$masters" "$table"
ledger=$(mktemp)
trap 'rm -f "$ledger"' EXIT
# The client ends when this descriptor is closed.
exec 3> >(ledger-client write "$masters" events "$ledger")
writer=$!
until [[ -s $ledger ]]; do
  kill -0 "$writer" 2>/dev/null || die "the client ended before its first write"
  sleep 0.5
done
show_servers
say "Each zone keeps one replica of every tablet, so the counts are even within a zone"

scale 5
scale 4

say "Stopping the client, and reading back every row that Kudu acknowledged"
exec 3>&-
wait "$writer" || die "a write or a scan failed"
ledger-client verify "$masters" events "$ledger" || die "rows were lost"

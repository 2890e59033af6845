# shellcheck shell=bash
# Evens out the replicas with Kudu's own rebalancer.

: "${scratch:?}"

# The tool exits with 0 when its time is up, and when it sees no server at all.
run_rebalancer() {
  ksck_is_clean && run_kudu cluster rebalance "$KUDU_MASTERS" || return
  summary=$(grep '^rebalancing is complete' "$scratch/errors")
  if grep -q 'no tablet servers are reported' "$scratch/errors"; then
    blocked "the rebalancer saw no tablet servers."
  elif [[ $summary != *"cluster is balanced"* ]]; then
    blocked "the rebalancer did not finish. ${summary:-$(last_error)}"
  fi
}

rebalance() {
  local summary
  persist 45 "Cannot rebalance" run_rebalancer
  # A cluster that it lost sight of midway also looks balanced to it.
  persist 45 "Cannot confirm the rebalancer's result" ksck_is_clean
  verdict "$summary"
}

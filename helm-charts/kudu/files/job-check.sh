# shellcheck shell=bash
# Runs ksck for a KuduOperation. TABLES holds its patterns, and CHECKSUMS is true or false.

: "${scratch:?}"

# ksck prints no totals if it sees no table.
total() { awk -F '|' -v name="$1" '$1 ~ "^ " name " +$" { count = $2 } END { print count + 0 }' "$scratch/errors"; }

faults() { awk '/^Errors:/ { found = 1; next } found && NF && !/^(=+|FAILED|Runtime error: ksck discovered errors)$/' "$scratch/errors"; }

check() {
  local found tables attempt=1 compared=
  until run_kudu cluster ksck "$KUDU_MASTERS" "--checksum_scan=$CHECKSUMS" "--tables=$TABLES"; do
    found=$(faults)
    # A scan can fail on a sound replica, as it does just after an election. Checksums that differ are "Corruption".
    if [[ $found != "Aborted: checksum scan error"* || $found == *$'\n'* ]] || ((attempt++ == 3)); then
      found=$({ echo "${found:-$(last_error)}" && grep -m 2 '^T .*: Error: ' "$scratch/errors"; } | head -n 8 | cut -c 1-400)
      fail "ksck finds faults. $found"
    fi
    sleep 5
  done
  # Without checksums, ksck is content with a pattern that matches nothing.
  tables=$(total Tables)
  if [[ -n $TABLES && $tables == 0 ]]; then fail "No table matches $TABLES"; fi
  if [[ $CHECKSUMS == true ]]; then compared=", and the replicas' checksums agree"; fi
  verdict "ksck finds no fault in $tables tables with $(total Tablets) tablets$compared"
}

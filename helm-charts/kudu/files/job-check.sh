# shellcheck shell=bash
# Runs ksck once for a KuduOperation. TABLES holds its patterns, and CHECKSUMS is true or false.

: "${scratch:?}"

total() { awk -F '|' -v name="$1" '$1 ~ "^ " name " +$" { print $2 + 0 }' "$scratch/errors" | tail -n 1; }

check() {
  local faults tables compared=
  if ! run_kudu cluster ksck "$KUDU_MASTERS" "--checksum_scan=$CHECKSUMS" "--tables=$TABLES"; then
    faults=$(awk '/^Errors:/ { found = 1; next } found && NF && !/^(=+|FAILED)$/' "$scratch/errors" | head -n 8 | cut -c 1-400)
    fail "ksck finds faults. ${faults:-$(last_error)}"
  fi
  # Without checksums, ksck is content with a pattern that matches nothing.
  tables=$(total Tables)
  if [[ -n $TABLES && ${tables:-0} == 0 ]]; then fail "No table matches $TABLES"; fi
  if [[ $CHECKSUMS == true ]]; then compared=", and the replicas' checksums agree"; fi
  verdict "ksck finds no fault in $tables tables with $(total Tablets) tablets$compared"
}

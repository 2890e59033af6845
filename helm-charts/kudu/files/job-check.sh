# shellcheck shell=bash
# Runs ksck for a KuduOperation. TABLES holds its patterns, and CHECKSUMS is true or false.

: "${scratch:?}"

# ksck prints no totals if it sees no table.
total() { awk -F '|' -v name="$1" '$1 ~ "^ " name " +$" { count = $2 } END { print count + 0 }' "$scratch/errors"; }

faults() { awk '/^Errors:/ { found = 1; next } found && NF && !/^(=+|FAILED|Runtime error: ksck discovered errors)$/' "$scratch/errors"; }

# ksck is content with a pattern that matches nothing, so a misspelt table would pass unread.
require_matches() {
  local patterns pattern
  IFS=, read -r -a patterns <<<"$TABLES"
  for pattern in "${patterns[@]}"; do
    ask_kudu table list "$KUDU_MASTERS" "--tables=$pattern" >"$scratch/names" || fail "Cannot list the tables. $(last_error)"
    grep -q . "$scratch/names" || fail "No table matches $pattern"
  done
}

check() {
  local found attempt=1 compared=
  require_matches
  until run_kudu cluster ksck "$KUDU_MASTERS" "--checksum_scan=$CHECKSUMS" "--tables=$TABLES"; do
    found=$(faults)
    # A scan can fail on a sound replica, as it does just after an election. Checksums that differ are "Corruption".
    if [[ $found != "Aborted: checksum scan error"* || $found == *$'\n'* ]] || ((attempt++ == 3)); then
      found=$({ echo "${found:-$(last_error)}" && grep -E -m 4 '^(T .*: Error: |>> Mismatch found )' "$scratch/errors"; } | head -n 8 | cut -c 1-400)
      fail "ksck finds faults. $found"
    fi
    sleep 5
  done
  if [[ $CHECKSUMS == true ]]; then compared=", and the replicas' checksums agree"; fi
  verdict "ksck finds no fault in $(total Tables) tables with $(total Tablets) tablets$compared"
}

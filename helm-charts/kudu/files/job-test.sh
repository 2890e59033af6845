# shellcheck shell=bash
# What helm test runs.

# The tool creates a table with the default number of replicas, counts its rows and drops it.
write_and_read() {
  run_kudu perf loadgen "$KUDU_MASTERS" --table_num_replicas=0 --table_num_hash_partitions=2 \
    --num_threads=1 --num_rows_per_thread=100 --run_scan
}

test_cluster() {
  persist 30 "The cluster is not healthy" ksck_is_clean
  persist 0 "Cannot write and read" write_and_read
  verdict "ksck is clean, and 100 rows were written and read."
}

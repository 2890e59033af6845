# For promtool test rules. test/e2e/monitoring_test.go makes rules.yaml from the two PrometheusRules.
# In each case only what is called "bad" may alert.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: an outage alerts, and sleep does not
    interval: 1m
    input_series:
      - {series: 'up{job="kudu-operator"}', values: 1x90}
      - {series: 'kudu_cluster_condition{kudu_cluster="bad", condition="Available"}', values: 0x90}
      - {series: 'kudu_cluster_condition{kudu_cluster="bad", condition="Stalled", reason="DiskFull"}', values: 1x90}
      - {series: 'kudu_cluster_server_up{kudu_cluster="bad", server="s"}', values: 0x90}
      - {series: 'kudu_cluster_tablets{kudu_cluster="bad", health="UnderReplicated"}', values: 2x90}
      - {series: 'kudu_cluster_condition{kudu_cluster="asleep", condition="Available"}', values: 0x90}
      - {series: 'kudu_cluster_condition{kudu_cluster="asleep", condition="Ready", reason="Hibernated"}', values: 0x90}
      - {series: 'kudu_cluster_server_up{kudu_cluster="asleep", server="s"}', values: 0x90}
      - {series: 'kudu_cluster_step_seconds{kudu_cluster="asleep"}', values: 0+60x90}
      - {series: 'kudu_backup_next_timestamp_seconds{kudu_cluster="asleep"}', values: 0x90}
      - {series: 'kudu_cluster_server_up{kudu_cluster="restarting", server="s"}', values: 1x84 0x5}
      - {series: 'kudu_cluster_tablets{kudu_cluster="restarting", health="UnderReplicated"}', values: 0x84 9x5}
    promql_expr_test:
      - expr: &firing count by (alertname, kudu_cluster) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="KuduUnavailable", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduStalled", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduServerDown", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduTabletsUnderReplicated", kudu_cluster="bad"}', value: 1}

  - name: a long step alerts only without progress
    interval: 1m
    input_series:
      - {series: 'up{job="kudu-operator"}', values: 1x400}
      - {series: 'kudu_cluster_step_seconds{kudu_cluster="bad"}', values: 0+60x400}
      - {series: 'kudu_cluster_step_items_done{kudu_cluster="bad"}', values: 1+1x5 7x400}
      - {series: 'kudu_cluster_condition{kudu_cluster="bad", condition="Balanced", reason="Uneven"}', values: 0x400}
      - {series: 'kudu_cluster_step_seconds{kudu_cluster="copying"}', values: 0+60x400}
      - {series: 'kudu_cluster_step_bytes_left{kudu_cluster="copying"}', values: 1000-1x400}
      - {series: 'kudu_cluster_step_seconds{kudu_cluster="restarting"}', values: 0+60x400}
      - {series: 'kudu_cluster_step_items_done{kudu_cluster="restarting"}', values: 0+1x400}
    promql_expr_test:
      - expr: *firing
        eval_time: 400m
        exp_samples:
          - {labels: '{alertname="KuduStepStuck", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduUnbalanced", kudu_cluster="bad"}', value: 1}

  - name: backups that fail or hang
    interval: 1m
    input_series:
      - {series: 'up{job="kudu-operator"}', values: 1x90}
      - {series: 'kudu_backup_failed{namespace="db", kudu_cluster="bad", backup="nightly"}', values: 1x90}
      - {series: 'kudu_backup_next_timestamp_seconds{kudu_cluster="bad"}', values: 600x90}
      - {series: 'kudu_backup_failed{kudu_cluster="good"}', values: 0x90}
      - {series: 'kudu_backup_next_timestamp_seconds{kudu_cluster="good"}', values: 5000x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="KuduBackupFailed", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduBackupOverdue", kudu_cluster="bad"}', value: 1}
    alert_rule_test:
      - alertname: KuduBackupFailed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: db, kudu_cluster: bad, backup: nightly, severity: warning}
            exp_annotations: {summary: KuduBackup db/nightly has failed., runbook_url: "docs/troubleshooting.md#kudubackupfailed"}

  - name: trouble in the servers, and no operator
    interval: 1m
    input_series:
      - {series: 'up{job="kudu-operator"}', values: 0x90}
      - {series: 'up{kudu_cluster="bad"}', values: 0x90}
      - {series: 'up{kudu_cluster="good"}', values: 1x90}
      - {series: 'up{job="other"}', values: 0x90}
      - {series: 'kudu_tserver_data_dirs_space_available_bytes{kudu_cluster="bad"}', values: 1000-1x90}
      - {series: 'kudu_tserver_data_dirs_space_available_bytes{kudu_cluster="good"}', values: 9000-1x90}
      - {series: 'kudu_master_data_dirs_failed{kudu_cluster="bad"}', values: 0x90}
      - {series: 'kudu_master_data_dirs_full{kudu_cluster="bad"}', values: 1x90}
      - {series: 'kudu_tserver_tablets_num_failed{kudu_cluster="bad"}', values: 1x90}
      - {series: 'kudu_tserver_rpcs_queue_overflow{kudu_cluster="bad"}', values: 0+600x90}
      - {series: 'kudu_tserver_rpcs_queue_overflow{kudu_cluster="good"}', values: 5000+1x90}
      - {series: 'kudu_master_hybrid_clock_error{kudu_cluster="bad"}', values: 3000000x90}
      - {series: 'kudu_master_hybrid_clock_error{kudu_cluster="good"}', values: 500000x90}
    promql_expr_test:
      - expr: *firing
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="KuduOperatorDown"}', value: 1}
          - {labels: '{alertname="KuduScrapeFailing", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduDiskFilling", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduDiskUnusable", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduReplicasFailed", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduOverloaded", kudu_cluster="bad"}', value: 1}
          - {labels: '{alertname="KuduClockUncertain", kudu_cluster="bad"}', value: 1}

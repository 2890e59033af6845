# Alerts from the operator's metrics.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kudu-operator
spec:
  groups:
    - name: kudu-operator
      rules:
        - alert: KuduUnavailable
          expr: >-
            max by (namespace, kudu_cluster) (kudu_cluster_condition{condition="Available"}) == 0
            unless on (namespace, kudu_cluster) kudu_cluster_condition{condition="Ready", reason=~"Create|Hibernated?|Resume"}
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "Kudu cluster {{ $labels.namespace }}/{{ $labels.kudu_cluster }} has no leading master, or a tablet without a leader."
            runbook_url: docs/troubleshooting.md#kuduunavailable
        - alert: KuduStalled
          expr: >-
            max by (namespace, kudu_cluster, reason) (kudu_cluster_condition{condition="Stalled"}) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "Kudu cluster {{ $labels.namespace }}/{{ $labels.kudu_cluster }} needs a person: {{ $labels.reason }}."
            runbook_url: docs/troubleshooting.md#kudustalled
        - alert: KuduServerDown
          expr: >-
            max by (namespace, kudu_cluster, server) (kudu_cluster_server_up) == 0
            unless on (namespace, kudu_cluster) kudu_cluster_condition{condition="Ready", reason=~"Create|Hibernated?"}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Kudu server {{ $labels.namespace }}/{{ $labels.server }} is down."
            runbook_url: docs/troubleshooting.md#kuduserverdown
        - alert: KuduTabletsUnderReplicated
          expr: >-
            max by (namespace, kudu_cluster) (kudu_cluster_tablets{health="UnderReplicated"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Kudu cluster {{ $labels.namespace }}/{{ $labels.kudu_cluster }} has {{ $value }} tablets that lack a replica."
            runbook_url: docs/troubleshooting.md#kudutabletsunderreplicated
        - alert: KuduStepStuck
          expr: >-
            max by (namespace, kudu_cluster, operation, step) (kudu_cluster_step_seconds) > 3600
            unless on (namespace, kudu_cluster) changes(kudu_cluster_step_items_done[1h]) > 0
            unless on (namespace, kudu_cluster) changes(kudu_cluster_step_bytes_left[1h]) > 0
            unless on (namespace, kudu_cluster) kudu_cluster_condition{condition="Ready", reason=~"Hibernated|Paused"}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.operation }} of Kudu cluster {{ $labels.namespace }}/{{ $labels.kudu_cluster }} has made no progress at {{ $labels.step }} for an hour."
            runbook_url: docs/troubleshooting.md#kudustepstuck
        - alert: KuduUnbalanced
          expr: >-
            max by (namespace, kudu_cluster) (kudu_cluster_condition{condition="Balanced", reason="Uneven"}) == 0
          for: 6h
          labels: {severity: info}
          annotations:
            summary: "The replicas or leaders of Kudu cluster {{ $labels.namespace }}/{{ $labels.kudu_cluster }} are uneven."
            runbook_url: docs/troubleshooting.md#kuduunbalanced
        - alert: KuduBackupFailed
          expr: >-
            max by (namespace, kudu_cluster, backup) (kudu_backup_failed) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "KuduBackup {{ $labels.namespace }}/{{ $labels.backup }} has failed."
            runbook_url: docs/troubleshooting.md#kudubackupfailed
        - alert: KuduBackupOverdue
          expr: >-
            time() - max by (namespace, kudu_cluster, backup) (kudu_backup_next_timestamp_seconds) > 3600
            unless on (namespace, kudu_cluster) kudu_cluster_condition{condition="Ready", reason=~"Hibernated"}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "KuduBackup {{ $labels.namespace }}/{{ $labels.backup }} is over an hour behind its schedule."
            runbook_url: docs/troubleshooting.md#kudubackupoverdue
        - alert: KuduOperatorDown
          expr: >-
            absent(up{job="kudu-operator"} == 1)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Prometheus reaches no Kudu operator, so the alerts about clusters and backups cannot fire."
            runbook_url: docs/troubleshooting.md#kuduoperatordown

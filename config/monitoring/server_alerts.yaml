# Alerts from Kudu's own metrics. They need no operator.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kudu-servers
spec:
  groups:
    - name: kudu-servers
      rules:
        - alert: KuduScrapeFailing
          expr: >-
            up{kudu_cluster!=""} == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Prometheus cannot scrape Kudu server {{ $labels.namespace }}/{{ $labels.pod }}."
            runbook_url: docs/troubleshooting.md#kuduscrapefailing
        - alert: KuduDiskFilling
          expr: >-
            min by (namespace, kudu_cluster, pod) (predict_linear({__name__=~"kudu_(master|tserver)_data_dirs_space_available_bytes"}[6h], 86400)) < 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: "At this rate the data disks of Kudu server {{ $labels.namespace }}/{{ $labels.pod }} are full within a day."
            runbook_url: docs/troubleshooting.md#kududiskfilling
        - alert: KuduDiskUnusable
          expr: >-
            max by (namespace, kudu_cluster, pod) ({__name__=~"kudu_(master|tserver)_data_dirs_(failed|full)"}) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "A data disk of Kudu server {{ $labels.namespace }}/{{ $labels.pod }} is full or has failed."
            runbook_url: docs/troubleshooting.md#kududiskunusable
        - alert: KuduReplicasFailed
          expr: >-
            kudu_tserver_tablets_num_failed > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Kudu server {{ $labels.namespace }}/{{ $labels.pod }} has {{ $value }} failed replicas."
            runbook_url: docs/troubleshooting.md#kudureplicasfailed
        - alert: KuduOverloaded
          expr: >-
            sum by (namespace, kudu_cluster, pod) (rate({__name__=~"kudu_(master|tserver)_rpcs_queue_overflow"}[5m])) > 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "Kudu server {{ $labels.namespace }}/{{ $labels.pod }} turns requests away, as its queue is full."
            runbook_url: docs/troubleshooting.md#kuduoverloaded
        - alert: KuduClockUncertain
          expr: >-
            max by (namespace, kudu_cluster, pod) ({__name__=~"kudu_(master|tserver)_hybrid_clock_error"}) > 2e6
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The clock of Kudu server {{ $labels.namespace }}/{{ $labels.pod }} may be off by over two seconds. At ten, Kudu stops."
            runbook_url: docs/troubleshooting.md#kuduclockuncertain

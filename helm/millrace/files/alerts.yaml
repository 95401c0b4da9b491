# Prometheus alert rules for workers scraped as job="millrace". The chart puts its own job and namespace in that place.
groups:
  - name: millrace
    rules:
      - alert: MillraceNoWorkers
        expr: |
          absent(millrace_worker_connected{job="millrace"})
          or max by (job, namespace) (millrace_worker_connected{job="millrace"}) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No worker of {{ $labels.job }} is running and connected to Kafka.
          description: No records are moving. Look at the workers' logs, and at Kafka.

      # A task that keeps failing is RUNNING for a moment at each restart, which must not start the wait anew.
      - alert: MillraceTaskFailed
        expr: |
          max by (job, namespace, connector, task) (
            max_over_time(kafka_connect_connector_task_status{job="millrace", status="failed"}[2m])
          )
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Task {{ $labels.task }} of {{ $labels.connector }} has failed.
          description: The trace in the connector's status gives the cause.

      - alert: MillraceTaskStalled
        expr: max by (job, namespace, connector, task) (millrace_task_stalled_seconds{job="millrace"}) > 300
        labels:
          severity: warning
        annotations:
          summary: Task {{ $labels.task }} of {{ $labels.connector }} has been retrying for {{ $value | humanizeDuration }}.
          description: The trace in the connector's status says what it waits for.

      - alert: MillraceTaskUnassigned
        expr: max by (job, namespace, connector, task) (kafka_connect_connector_task_status{job="millrace", status="unassigned"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No worker runs task {{ $labels.task }} of {{ $labels.connector }}.
          description: The trace in the connector's status says why, such as a missing plugin.

      # Summed by connector before it is compared, since partitions move between tasks and workers.
      - record: connector:millrace_task_lag_records:sum
        expr: sum by (job, namespace, connector) (millrace_task_lag_records{job="millrace"})

      - alert: MillraceLagGrowing
        expr: |
          (
            connector:millrace_task_lag_records:sum{job="millrace"} > 1000
            and deriv(connector:millrace_task_lag_records:sum{job="millrace"}[10m]) > 0
          )
          unless on (connector) kafka_connect_connector_status{job="millrace", status="paused"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.connector }} is {{ $value | humanize }} records behind, and falling further back.'
          description: The target is slow, or the connector needs more tasks or a higher rate limit.

      # The second half catches dead letters that a new task wrote before it was first scraped.
      - alert: MillraceDeadLetters
        expr: |
          sum by (job, namespace, connector) (
            increase(kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace"}[10m]) > 0
            or (
              kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace"} > 0
              unless kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace"} offset 10m
            )
          )
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.connector }} has written dead letters in the last ten minutes.'
          description: Those records did not reach the target. The worker's log gives the reason.

      - alert: MillraceConnectorFileRefused
        expr: max by (job, namespace) (millrace_worker_connector_file_problems{job="millrace"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A declared connector of {{ $labels.job }} cannot be applied.
          description: The workers' logs name the file and the reason.

# promtool test rules monitoring/alerts.test.yaml
rule_files:
  - alerts.yaml
evaluation_interval: 1m
tests:
  - name: no workers fires when all are cut off or gone, but not while one is left
    interval: 1m
    input_series:
      - series: millrace_worker_connected{job="millrace", instance="a"}
        values: 1x4 stale
      - series: millrace_worker_connected{job="millrace", instance="b"}
        values: 1x9 0x4 stale
    alert_rule_test:
      - { alertname: MillraceNoWorkers, eval_time: 11m, exp_alerts: [] }
      - alertname: MillraceNoWorkers
        eval_time: 12m
        exp_alerts: &no-workers
          - exp_labels: { severity: critical, job: millrace }
            exp_annotations:
              summary: No worker of millrace is running and connected to Kafka.
              description: No records are moving. Look at the workers' logs, and at Kafka.
      - { alertname: MillraceNoWorkers, eval_time: 16m, exp_alerts: *no-workers }

  - name: task failed fires for a task that stays failed or keeps failing, but not for one that recovers
    interval: 1m
    input_series:
      - series: kafka_connect_connector_task_status{job="millrace", connector="stuck", task="0", status="failed"}
        values: 1x10
      - series: kafka_connect_connector_task_status{job="millrace", connector="looping", task="1", status="failed"}
        values: 1 stale 1 stale 1 stale
      - series: kafka_connect_connector_task_status{job="millrace", connector="recovered", task="0", status="failed"}
        values: 1 1 1 stale
      - series: kafka_connect_connector_task_status{job="millrace", connector="recovered", task="0", status="running"}
        values: _ _ _ 1x7
      - series: kafka_connect_connector_task_status{job="java", connector="foreign", task="0", status="failed"}
        values: 1x10
    alert_rule_test:
      - { alertname: MillraceTaskFailed, eval_time: 4m, exp_alerts: [] }
      - alertname: MillraceTaskFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: millrace, connector: stuck, task: '0' }
            exp_annotations:
              summary: Task 0 of stuck has failed.
              description: The trace in the connector's status gives the cause.
          - exp_labels: { severity: critical, job: millrace, connector: looping, task: '1' }
            exp_annotations:
              summary: Task 1 of looping has failed.
              description: The trace in the connector's status gives the cause.

  - name: task stalled fires after five minutes, and ends with the stall
    interval: 1m
    input_series:
      - series: millrace_task_stalled_seconds{job="millrace", connector="parcels", task="0"}
        values: 0+60x6 0
    alert_rule_test:
      - { alertname: MillraceTaskStalled, eval_time: 5m, exp_alerts: [] }
      - alertname: MillraceTaskStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, job: millrace, connector: parcels, task: '0' }
            exp_annotations:
              summary: Task 0 of parcels has been retrying for 6m 0s.
              description: The trace in the connector's status says what it waits for.
      - { alertname: MillraceTaskStalled, eval_time: 7m, exp_alerts: [] }

  - name: task unassigned ignores a task that is only moving
    interval: 1m
    input_series:
      - series: kafka_connect_connector_task_status{job="millrace", connector="homeless", task="0", status="unassigned"}
        values: 1x10
      - series: kafka_connect_connector_task_status{job="millrace", connector="moving", task="0", status="unassigned"}
        values: 1 stale
    alert_rule_test:
      - alertname: MillraceTaskUnassigned
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, job: millrace, connector: homeless, task: '0' }
            exp_annotations:
              summary: No worker runs task 0 of homeless.
              description: The trace in the connector's status says why, such as a missing plugin.

  - name: lag growing follows a partition between workers, and ignores lag that is small, shrinking or paused
    interval: 1m
    input_series:
      - series: millrace_task_lag_records{job="millrace", instance="a", connector="slow", partition="0"}
        values: 2000+100x9 stale
      - series: millrace_task_lag_records{job="millrace", instance="b", connector="slow", partition="0"}
        values: _x10 3000+100x10
      - series: millrace_task_lag_records{job="millrace", connector="small", partition="0"}
        values: 0+10x20
      - series: millrace_task_lag_records{job="millrace", connector="catching-up", partition="0"}
        values: 90000-1000x20
      - series: millrace_task_lag_records{job="millrace", connector="resting", partition="0"}
        values: 2000+100x20
      - series: kafka_connect_connector_status{job="millrace", connector="resting", status="paused"}
        values: 1x20
    alert_rule_test:
      - { alertname: MillraceLagGrowing, eval_time: 14m, exp_alerts: [] }
      - alertname: MillraceLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: millrace, connector: slow }
            exp_annotations:
              summary: slow is 4k records behind, and falling further back.
              description: The target is slow, or the connector needs more tasks or a higher rate limit.

  - name: dead letters fires for new ones, also from before a task's first scrape, and then ends
    interval: 1m
    input_series:
      - series: kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace", connector="old", task="0"}
        values: 4x19 5x20
      - series: kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace", connector="new", task="0"}
        values: _x20 3x20
      - series: kafka_connect_task_error_deadletterqueue_produce_requests{job="millrace", connector="clean", task="0"}
        values: _x20 0x20
    alert_rule_test:
      - { alertname: MillraceDeadLetters, eval_time: 19m, exp_alerts: [] }
      - alertname: MillraceDeadLetters
        eval_time: 21m
        exp_alerts:
          - exp_labels: { severity: warning, job: millrace, connector: old }
            exp_annotations:
              summary: old has written dead letters in the last ten minutes.
              description: Those records did not reach the target. The worker's log gives the reason.
          - exp_labels: { severity: warning, job: millrace, connector: new }
            exp_annotations:
              summary: new has written dead letters in the last ten minutes.
              description: Those records did not reach the target. The worker's log gives the reason.
      - { alertname: MillraceDeadLetters, eval_time: 32m, exp_alerts: [] }

  - name: connector file refused waits out a rolling update
    interval: 1m
    input_series:
      - series: millrace_worker_connector_file_problems{job="millrace", instance="a"}
        values: 1x4 0x4 1x10
    alert_rule_test:
      - { alertname: MillraceConnectorFileRefused, eval_time: 10m, exp_alerts: [] }
      - alertname: MillraceConnectorFileRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: millrace }
            exp_annotations:
              summary: A declared connector of millrace cannot be applied.
              description: The workers' logs name the file and the reason.

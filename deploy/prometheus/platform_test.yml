# The alerts that the platform asks for, in its words, with the labels of a ServiceMonitor.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: DLQ > 0
    interval: 30s
    input_series:
      - series: pinsync_unresolved_letters{namespace="prod", job="pinsync", pod="a", stream="handbook"}
        values: 0x3 1x240 0x4
    alert_rule_test:
      - {eval_time: 90s, alertname: PinsyncDeadLetters, exp_alerts: []}
      - eval_time: 2m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, job: pinsync, stream: handbook}
            exp_annotations:
              summary: "unresolved dead letters of the handbook stream: 1"
              runbook: docs/operations.md#pinsyncdeadletters
      - eval_time: 2h
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, job: pinsync, stream: handbook}
            exp_annotations:
              summary: "unresolved dead letters of the handbook stream: 1"
              runbook: docs/operations.md#pinsyncdeadletters
      - {eval_time: 123m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: apply lag > 5 min with a non-zero flow
    interval: 30s
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{namespace="prod", job="pinsync", pod="a", kind="city"}
        values: 0+30x20 0x6
      - series: pinsync_late_events{namespace="prod", job="pinsync", pod="a", stream="handbook", kind="city"}
        values: 0x2 1x17 0x6
      - series: pinsync_events_total{namespace="prod", job="pinsync", pod="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+5x27
    alert_rule_test:
      - {eval_time: 5m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 5m30s
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync, kind: city}
            exp_annotations:
              summary: the city handbook is 5m 30s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 10m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync, kind: city}
            exp_annotations:
              summary: the city handbook is 10m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - {eval_time: 12m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: the same, when the flow is more than the consumer can store
    interval: 30s
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{namespace="prod", job="pinsync", pod="a", kind="city"}
        values: 0+15x30
      - series: pinsync_late_events{namespace="prod", job="pinsync", pod="a", stream="handbook", kind="city"}
        values: 0x4 5000+1000x25
    alert_rule_test:
      - {eval_time: 10m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 10m30s
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync, kind: city}
            exp_annotations:
              summary: the city handbook is 5m 15s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: no flow is no lag
    interval: 30s
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{namespace="prod", job="pinsync", pod="a", kind="city"}
        values: 0x60
      - series: pinsync_late_events{namespace="prod", job="pinsync", pod="a", stream="handbook", kind="city"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 30m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: contract_mismatch > 0
    interval: 30s
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{namespace="prod", job="pinsync", pod="a"}
        values: 0x3 1x10
    alert_rule_test:
      - {eval_time: 90s, alertname: PinsyncContractMismatch, exp_alerts: []}
      - eval_time: 2m
        alertname: PinsyncContractMismatch
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, job: pinsync, stream: handbook}
            exp_annotations:
              summary: handbook events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch

  - name: ClickHouse is unavailable, and ingest lag grows > 15 min
    interval: 30s
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{namespace="prod", job="pinsync", pod="a", dimension="developer"}
        values: 0+30x40 0x6
      - series: pinsync_late_events{namespace="prod", job="pinsync", pod="a", stream="developer", kind="developer"}
        values: 0x2 27+9x37 0x6
      - series: pinsync_dependency_up{namespace="prod", job="pinsync", pod="a", stream="developer", dependency="store"}
        values: 0x40 1x6
    alert_rule_test:
      - {eval_time: 15m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 15m30s
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, namespace: prod, job: pinsync, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 15m 30s behind
              runbook: docs/operations.md#pinsyncdimensionlag
      - {eval_time: 22m, alertname: PinsyncDimensionLag, exp_alerts: []}

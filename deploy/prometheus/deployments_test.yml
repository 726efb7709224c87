# Several deployments in one Prometheus neither hide nor raise each other's alerts.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: lag, beside an outage and a bootstrap elsewhere
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{namespace="prod", job="pinsync", pod="a", kind="city"}
        values: 0+60x10
      - series: pinsync_late_events{namespace="prod", job="pinsync", pod="a", stream="handbook", kind="city"}
        values: 0 0 1x8
      - series: chessboard_handbook_sync_lag_seconds{namespace="prod", job="second", pod="d", kind="city"}
        values: 864000-3600x10
      - series: pinsync_late_events{namespace="prod", job="second", pod="d", stream="handbook", kind="city"}
        values: 900000-1000x10
      - series: pinsync_dependency_up{namespace="stage", job="pinsync", pod="c", stream="handbook", dependency="store"}
        values: 0x10
    alert_rule_test:
      - eval_time: 6m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync, kind: city}
            exp_annotations:
              summary: the city handbook is 6m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 6m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: stage, job: pinsync, server: PostgreSQL}
            exp_annotations:
              summary: pinsync cannot use PostgreSQL
              runbook: docs/operations.md#pinsyncdependencydown

  - name: findings, beside a newer audit elsewhere
    interval: 1m
    input_series:
      - series: pinsync_findings{namespace="prod", job="pinsync", pod="a", stream="developer", finding="missing"}
        values: 3x2
      - series: pinsync_verified_timestamp_seconds{namespace="prod", job="pinsync", pod="a", stream="developer"}
        values: 0x2
      - series: pinsync_findings{namespace="stage", job="pinsync", pod="c", stream="developer", finding="missing"}
        values: 0x2
      - series: pinsync_verified_timestamp_seconds{namespace="stage", job="pinsync", pod="c", stream="developer"}
        values: 60x2
    alert_rule_test:
      - eval_time: 2m
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync, stream: developer}
            exp_annotations:
              summary: the last audit left 3 repairs undone in the developer copy
              runbook: docs/operations.md#pinsyncdrift

  - name: one is down, and another runs
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{namespace="prod", job="pinsync", pod="a", stream="handbook"}
        values: 0 stale
      - series: pinsync_stream_start_time_seconds{namespace="stage", job="pinsync", pod="c", stream="handbook"}
        values: 0x10
      - series: pinsync_stream_start_time_seconds{namespace="prod", job="second", pod="d", stream="handbook"}
        values: 0x10
    alert_rule_test:
      - eval_time: 6m
        alertname: PinsyncDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: prod, job: pinsync}
            exp_annotations:
              summary: no instance of pinsync is running
              runbook: docs/operations.md#pinsyncdown

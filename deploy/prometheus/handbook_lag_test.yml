# Cases for PinsyncHandbookLag.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a stuck partition fires once for all instances
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x10
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0 0 1x8
      - series: chessboard_handbook_sync_lag_seconds{instance="b", kind="city"}
        values: 0+60x10
      - series: pinsync_late_events{instance="b", stream="handbook", kind="city"}
        values: 0 0 1x8
    alert_rule_test:
      - {eval_time: 5m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 6m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 6m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 10m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 10m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: it goes on firing while its only instance is replaced
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x7 stale
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0 0 1x5 stale
      - series: chessboard_handbook_sync_lag_seconds{instance="b", kind="city"}
        values: _x9 540+60x6
      - series: pinsync_late_events{instance="b", stream="handbook", kind="city"}
        values: _x9 1x6
    alert_rule_test:
      - eval_time: 8m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 7m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 10m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 10m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 12m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 12m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - eval_time: 14m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 14m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: a bootstrap that moves is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0 864000-3600x60
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0 900000-1000x60
    alert_rule_test:
      - {eval_time: 1m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 2m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 4m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 5m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 40m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a bootstrap over events of one timestamp is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 86400+60x60
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 900000-1000x60
    alert_rule_test:
      - {eval_time: 3m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 20m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 60m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a resync that takes longer than the limit is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0x9 0+58x20
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0x11 1000000-40000x18
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="stale"}
        values: 0x9 0+40000x20
    alert_rule_test:
      - {eval_time: 16m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 20m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 30m, alertname: PinsyncHandbookLag, exp_alerts: []}
    promql_expr_test:
      - eval_time: 16m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []

  - name: a rewind of a busy stream is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 1x9 864000-3600x30
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0x9 900000-1000x30
    alert_rule_test:
      - {eval_time: 10m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 12m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 13m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 40m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a bootstrap that stops fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 7200-600x5 4260+60x10
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 900000-1000x5 895000x10
    alert_rule_test:
      - {eval_time: 8m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 1h 15m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: a stuck kind fires while another catches up
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="region"}
        values: 0+60x10
      - series: pinsync_late_events{instance="a", stream="handbook", kind="region"}
        values: 0 0 1x8
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 864000-3600x10
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 900000-1000x10
    alert_rule_test:
      - eval_time: 6m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: region}
            exp_annotations:
              summary: the region handbook is 6m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: an outage of ClickHouse does not hide it
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x10
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0 0 1x8
      - series: pinsync_dependency_up{instance="a", stream="developer", dependency="store"}
        values: 0x10
    alert_rule_test:
      - eval_time: 6m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 6m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: nor do breaks that are too short to page
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x7
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 1x7
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="store"}
        values: 0 1 0 1 0 1 0 1
    alert_rule_test:
      - eval_time: 6m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 6m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

# Cases for PinsyncHandbookLag.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: idle is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0x30
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 7x30
    alert_rule_test:
      - {eval_time: 30m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: an outage fires once for all instances, and ends
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x10 0x5
      - series: chessboard_handbook_sync_lag_seconds{instance="b", kind="city"}
        values: 0+60x10 0x5
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 7x10 90x5
    alert_rule_test:
      - {eval_time: 7m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 8m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 8m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag
      - {eval_time: 11m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a bootstrap is quiet, on the instance that has no partition too
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 864000-3600x60
      - series: chessboard_handbook_sync_lag_seconds{instance="b", kind="city"}
        values: 864000-3600x60
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x60
      - series: pinsync_events_total{instance="b", stream="handbook", kind="city", outcome="applied"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 1m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 3m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 40m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a bootstrap over events of one timestamp is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 86400+60x15
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x15
    alert_rule_test:
      - {eval_time: 15m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: reading stored events again is progress
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0x9 864000-3600x30
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 7x40
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="duplicate"}
        values: 0x9 1000+1000x30
    alert_rule_test:
      - {eval_time: 13m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - {eval_time: 40m, alertname: PinsyncHandbookLag, exp_alerts: []}

  - name: a bootstrap that stalls fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 7200-600x5 4260+60x10
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x5 5000x10
    alert_rule_test:
      - {eval_time: 6m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 1h 15m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: a stuck kind fires while another flows
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="region"}
        values: 0+60x10
      - series: pinsync_events_total{instance="a", stream="handbook", kind="region", outcome="applied"}
        values: 7x10
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 864000-3600x10
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x10
    alert_rule_test:
      - eval_time: 8m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: region}
            exp_annotations:
              summary: the region handbook is 8m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

  - name: a stuck partition fires although its kind flows
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x30
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x30
    alert_rule_test:
      - {eval_time: 22m, alertname: PinsyncHandbookLag, exp_alerts: []}
      - eval_time: 23m
        alertname: PinsyncHandbookLag
        exp_alerts:
          - exp_labels: {severity: critical, kind: city}
            exp_annotations:
              summary: the city handbook is 23m 0s behind
              runbook: docs/operations.md#pinsynchandbooklag

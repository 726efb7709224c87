# Cases for PinsyncDrift and PinsyncAuditStopped.
rule_files: [alerts.yml]
evaluation_interval: 1h

tests:
  - name: drift fires until an audit finds none
    interval: 1h
    input_series:
      - series: pinsync_drift_rows{instance="a", stream="developer"}
        values: 0 3 3 0
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0+3600x3
    alert_rule_test:
      - {eval_time: 0h, alertname: PinsyncDrift, exp_alerts: []}
      - eval_time: 1h
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit found 3 wrong rows in the developer copy
              runbook: docs/operations.md#pinsyncdrift
      - {eval_time: 3h, alertname: PinsyncDrift, exp_alerts: []}

  - name: a former auditor's drift stays quiet, even once the newer auditor has gone
    interval: 1h
    input_series:
      - series: pinsync_drift_rows{instance="a", stream="developer"}
        values: 3x4
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x4
      - series: pinsync_drift_rows{instance="b", stream="developer"}
        values: _ 0 0 stale
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: _ 3600 7200 stale
    alert_rule_test:
      - eval_time: 0h
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit found 3 wrong rows in the developer copy
              runbook: docs/operations.md#pinsyncdrift
      - {eval_time: 1h, alertname: PinsyncDrift, exp_alerts: []}
      - {eval_time: 4h, alertname: PinsyncDrift, exp_alerts: []}

  - name: a former auditor's clean result hides nothing, even once the newer auditor has gone
    interval: 1h
    input_series:
      - series: pinsync_drift_rows{instance="a", stream="developer"}
        values: 0x4
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x4
      - series: pinsync_drift_rows{instance="b", stream="developer"}
        values: _ 3 3 stale
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: _ 3600 7200 stale
    alert_rule_test:
      - {eval_time: 0h, alertname: PinsyncDrift, exp_alerts: []}
      - eval_time: 1h
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit found 3 wrong rows in the developer copy
              runbook: docs/operations.md#pinsyncdrift
      - eval_time: 4h
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit found 3 wrong rows in the developer copy
              runbook: docs/operations.md#pinsyncdrift

  - name: an audit that does not come back after a restart fires
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 0 stale
    alert_rule_test:
      - {eval_time: 26h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - eval_time: 27h
        alertname: PinsyncAuditStopped
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy was last audited 1d 3h 0m 0s ago
              runbook: docs/operations.md#pinsyncauditstopped

  - name: a daily audit that moves to another instance is quiet
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x47
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: _x24 86400x23
    alert_rule_test:
      - {eval_time: 27h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - {eval_time: 47h, alertname: PinsyncAuditStopped, exp_alerts: []}

  - name: a deployment that never audits is quiet
    interval: 1h
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 30h, alertname: PinsyncAuditStopped, exp_alerts: []}

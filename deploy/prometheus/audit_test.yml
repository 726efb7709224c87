# Cases for PinsyncRepairsRecur and PinsyncAuditStopped.
rule_files: [alerts.yml]
evaluation_interval: 1h

tests:
  - name: one repair is quiet, however large, and across the turn of an hour
    interval: 1h
    input_series:
      - series: pinsync_repaired_rows_total{instance="a", stream="developer"}
        values: 0 0 500000 1000000x80
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x83
    alert_rule_test:
      - {eval_time: 3h, alertname: PinsyncRepairsRecur, exp_alerts: []}
      - {eval_time: 4h, alertname: PinsyncRepairsRecur, exp_alerts: []}
      - {eval_time: 30h, alertname: PinsyncRepairsRecur, exp_alerts: []}

  - name: a repair in every daily audit fires from the third, and ends a day after the last
    interval: 1h
    input_series:
      - series: pinsync_repaired_rows_total{instance="a", stream="developer"}
        values: 0 1x23 2x23 3x23 4x40
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x113
    alert_rule_test:
      - {eval_time: 48h, alertname: PinsyncRepairsRecur, exp_alerts: []}
      - eval_time: 49h
        alertname: PinsyncRepairsRecur
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy keeps needing repairs
              runbook: docs/operations.md#pinsyncrepairsrecur
      - eval_time: 72h
        alertname: PinsyncRepairsRecur
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy keeps needing repairs
              runbook: docs/operations.md#pinsyncrepairsrecur
      - eval_time: 96h
        alertname: PinsyncRepairsRecur
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy keeps needing repairs
              runbook: docs/operations.md#pinsyncrepairsrecur
      - {eval_time: 102h, alertname: PinsyncRepairsRecur, exp_alerts: []}

  - name: repairs count across instances and restarts, even before a first scrape
    interval: 1h
    input_series:
      - series: pinsync_repaired_rows_total{instance="a", stream="developer"}
        values: 0 0 1 1 1 1 1
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0 0 0 0 14000 14000 14000
      - series: pinsync_repaired_rows_total{instance="b", stream="developer"}
        values: _x6 1
      - series: pinsync_stream_start_time_seconds{instance="b", stream="developer"}
        values: _x6 21000
    alert_rule_test:
      - {eval_time: 5h, alertname: PinsyncRepairsRecur, exp_alerts: []}
      - eval_time: 6h
        alertname: PinsyncRepairsRecur
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy keeps needing repairs
              runbook: docs/operations.md#pinsyncrepairsrecur

  - name: an audit that does not come again fires once for all instances
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x30
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 86400x47
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: 0x30
      - series: pinsync_stream_start_time_seconds{instance="b", stream="developer"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 26h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - eval_time: 27h
        alertname: PinsyncAuditStopped
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy has had no audit for 1d 3h 0m 0s
              runbook: docs/operations.md#pinsyncauditstopped

  - name: a daily audit is quiet, though one instance reports an old one
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x47
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x47
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 86400x47
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: 0x23 86400x23
      - series: pinsync_stream_start_time_seconds{instance="b", stream="developer"}
        values: 0x47
    alert_rule_test:
      - {eval_time: 27h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - {eval_time: 47h, alertname: PinsyncAuditStopped, exp_alerts: []}

  - name: a copy that is never audited fires despite restarts, and the outbox does not
    interval: 1h
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x11 43200x11 86400x11
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 86400x47
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x35
    alert_rule_test:
      - {eval_time: 26h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - eval_time: 27h
        alertname: PinsyncAuditStopped
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy has had no audit for 1d 3h 0m 0s
              runbook: docs/operations.md#pinsyncauditstopped

  - name: a stream that is absent has its own alert, and time for an audit when it is back
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 0 _x28 0 110000
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0 0 _x28 107000 107000
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 86400 86400 _x28 86400 86400
    alert_rule_test:
      - {eval_time: 28h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - {eval_time: 30h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - {eval_time: 31h, alertname: PinsyncAuditStopped, exp_alerts: []}

  - name: a stream that is cut off has its own alert
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x30
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 86400x47
      - series: pinsync_dependency_up{instance="a", stream="developer", dependency="store"}
        values: 1x20 0x9
    alert_rule_test:
      - {eval_time: 30h, alertname: PinsyncAuditStopped, exp_alerts: []}

  - name: audits that are off are quiet
    interval: 1h
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x50
    alert_rule_test:
      - {eval_time: 50h, alertname: PinsyncAuditStopped, exp_alerts: []}

  - name: the limit follows the interval
    interval: 1h
    input_series:
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x60
      - series: pinsync_audit_interval_seconds{instance="a", stream="developer"}
        values: 172800x60
    alert_rule_test:
      - {eval_time: 50h, alertname: PinsyncAuditStopped, exp_alerts: []}
      - eval_time: 51h
        alertname: PinsyncAuditStopped
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: the developer copy has had no audit for 2d 3h 0m 0s
              runbook: docs/operations.md#pinsyncauditstopped

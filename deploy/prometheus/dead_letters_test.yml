# Cases for PinsyncDeadLetters. Start times are in seconds since the case began.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a letter in a long-running process fires for 15 minutes
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_dlq_total{instance="a"}
        values: 0x29 1x30
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: 0x29 1x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 5m, alertname: PinsyncDeadLetters, exp_alerts: []}
      - {eval_time: 29m, alertname: PinsyncDeadLetters, exp_alerts: []}
      - eval_time: 30m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters
      - {eval_time: 46m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: a letter before a new instance's first scrape fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_dlq_total{instance="a"}
        values: _x30 1x30
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: _x30 1x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: _x30 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: _x30 1790x30
    alert_rule_test:
      - eval_time: 30m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters
      - {eval_time: 46m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: a restart that hides the counter's reset fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_dlq_total{instance="a"}
        values: 1x60
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: 1x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x29 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x29 1790x30
    alert_rule_test:
      - {eval_time: 29m, alertname: PinsyncDeadLetters, exp_alerts: []}
      - eval_time: 30m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events were dead-lettered
              runbook: docs/operations.md#pinsyncdeadletters

  - name: a restart with no new letter is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_dlq_total{instance="a"}
        values: 3x29 0x30
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: 3x29 0x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x29 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x29 1790x30
    alert_rule_test:
      - {eval_time: 31m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: one instance's start does not revive another's old count
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_dlq_total{instance="a"}
        values: 3x60
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: 3x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x60
      - series: chessboard_handbook_sync_dlq_total{instance="b"}
        values: _x30 0x30
      - series: pinsync_dimension_dlq_total{instance="b", stream="developer"}
        values: _x30 0x30
      - series: pinsync_stream_start_time_seconds{instance="b", stream="handbook"}
        values: _x30 1790x30
      - series: pinsync_stream_start_time_seconds{instance="b", stream="developer"}
        values: _x30 1790x30
    alert_rule_test:
      - {eval_time: 31m, alertname: PinsyncDeadLetters, exp_alerts: []}

# Cases for what a consumer meets before an audit does.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a loss fires at once, outlasts its process, and ends with an audit that finds it accepted
    interval: 1m
    input_series:
      - series: pinsync_finding_seen_timestamp_seconds{instance="a", stream="developer", finding="lost"}
        values: 0x19 1190x4 stale
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 60x24 stale
      - series: pinsync_finding_seen_timestamp_seconds{instance="b", stream="developer", finding="lost"}
        values: _x26 0x80
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: _x26 60x73 5990x6
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncEventsLost, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - eval_time: 25m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - eval_time: 99m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - {eval_time: 100m, alertname: PinsyncEventsLost, exp_alerts: []}

  - name: with audits off, a loss fires for 15 minutes
    interval: 1m
    input_series:
      - series: pinsync_finding_seen_timestamp_seconds{instance="a", stream="developer", finding="lost"}
        values: 0x19 1190x20
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x40
    alert_rule_test:
      - {eval_time: 1m, alertname: PinsyncEventsLost, exp_alerts: []}
      - {eval_time: 19m, alertname: PinsyncEventsLost, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - eval_time: 34m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - {eval_time: 35m, alertname: PinsyncEventsLost, exp_alerts: []}

  - name: an outranked row is one alert, whether the consumer or the audit sees it
    interval: 1m
    input_series:
      - series: pinsync_finding_seen_timestamp_seconds{instance="a", stream="developer", finding="outranked"}
        values: 0x19 1190x30
      - series: pinsync_findings{instance="a", stream="developer", finding="outranked"}
        values: 0x24 1x14 0x10
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x24 1500x14 2400x10
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncVersionConflict, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncVersionConflict
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, finding: outranked}
            exp_annotations:
              summary: the developer copy has records that are outranked
              runbook: docs/operations.md#pinsyncversionconflict
      - eval_time: 26m
        alertname: PinsyncVersionConflict
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, finding: outranked}
            exp_annotations:
              summary: the developer copy has records that are outranked
              runbook: docs/operations.md#pinsyncversionconflict
      - {eval_time: 40m, alertname: PinsyncVersionConflict, exp_alerts: []}

# Cases for PinsyncEventsLost and PinsyncAnomaly.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a loss fires for 15 minutes
    interval: 1m
    input_series:
      - series: pinsync_lost_events_total{instance="a", stream="developer"}
        values: 0x19 100x20
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x40
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncEventsLost, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - {eval_time: 36m, alertname: PinsyncEventsLost, exp_alerts: []}

  - name: a loss before a new process's first scrape fires
    interval: 1m
    input_series:
      - series: pinsync_lost_events_total{instance="a", stream="developer"}
        values: _x20 100x20
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: _x20 1190x20
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncEventsLost, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - {eval_time: 36m, alertname: PinsyncEventsLost, exp_alerts: []}

  - name: an anomaly fires under its own name
    interval: 1m
    input_series:
      - series: pinsync_anomalies_total{instance="a", stream="developer", anomaly="foreign-member"}
        values: 0x19 1x20
      - series: pinsync_anomalies_total{instance="a", stream="developer", anomaly="outranked"}
        values: 0x40
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x40
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncAnomaly, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncAnomaly
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, anomaly: foreign-member}
            exp_annotations:
              summary: the developer stream saw the anomaly foreign-member
              runbook: docs/operations.md#pinsyncanomaly
      - {eval_time: 36m, alertname: PinsyncAnomaly, exp_alerts: []}

  - name: an anomaly before a new process's first scrape fires
    interval: 1m
    input_series:
      - series: pinsync_anomalies_total{instance="a", stream="developer", anomaly="foreign-member"}
        values: _x20 1x20
      - series: pinsync_anomalies_total{instance="a", stream="developer", anomaly="outranked"}
        values: _x20 0x20
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: _x20 1190x20
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncAnomaly, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncAnomaly
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, anomaly: foreign-member}
            exp_annotations:
              summary: the developer stream saw the anomaly foreign-member
              runbook: docs/operations.md#pinsyncanomaly
      - {eval_time: 36m, alertname: PinsyncAnomaly, exp_alerts: []}

# Cases for PinsyncOutboxStuck, PinsyncDependencyDown and PinsyncStreamAbsent.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an event that waits fires, even while others are published
    interval: 1m
    input_series:
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 0+60x10 0x5
      - series: pinsync_outbox_published_total{instance="a"}
        values: 0+100x15
    alert_rule_test:
      - {eval_time: 7m, alertname: PinsyncOutboxStuck, exp_alerts: []}
      - eval_time: 8m
        alertname: PinsyncOutboxStuck
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: an outbox event has waited for 8m 0s
              runbook: docs/operations.md#pinsyncoutboxstuck
      - {eval_time: 11m, alertname: PinsyncOutboxStuck, exp_alerts: []}

  - name: a large backlog that moves is quiet
    interval: 1m
    input_series:
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 40x20
      - series: pinsync_outbox_backlog_events{instance="a"}
        values: 50000x20
    alert_rule_test:
      - {eval_time: 20m, alertname: PinsyncOutboxStuck, exp_alerts: []}

  - name: one instance that cannot reach its store fires
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="store"}
        values: 1 0x10
      - series: pinsync_dependency_up{instance="b", stream="handbook", dependency="store"}
        values: 1x11
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="broker"}
        values: 1x11
    alert_rule_test:
      - {eval_time: 2m, alertname: PinsyncDependencyDown, exp_alerts: []}
      - eval_time: 3m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, stream: handbook, dependency: store}
            exp_annotations:
              summary: the handbook stream cannot reach its store
              runbook: docs/operations.md#pinsyncdependencydown

  - name: a short break is quiet
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="broker"}
        values: 1 0 0 1 1
    alert_rule_test:
      - {eval_time: 2m, alertname: PinsyncDependencyDown, exp_alerts: []}
      - {eval_time: 3m, alertname: PinsyncDependencyDown, exp_alerts: []}

  - name: a stream whose last instance has gone fires
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="b", stream="handbook"}
        values: 0x20
    alert_rule_test:
      - {eval_time: 9m, alertname: PinsyncStreamAbsent, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncStreamAbsent
        exp_alerts:
          - exp_labels: {severity: critical, stream: outbox}
            exp_annotations:
              summary: no instance is running the outbox stream
              runbook: docs/operations.md#pinsyncstreamabsent

  - name: a replaced instance is quiet
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="b", stream="outbox"}
        values: _x7 410x20
    alert_rule_test:
      - {eval_time: 6m, alertname: PinsyncStreamAbsent, exp_alerts: []}
      - {eval_time: 20m, alertname: PinsyncStreamAbsent, exp_alerts: []}

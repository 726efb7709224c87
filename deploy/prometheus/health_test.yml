# Cases for outages, the outbox, and streams that wait or are absent.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an outage of ClickHouse pages once, for any number of dimensions and instances
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="developer", dependency="store"}
        values: 1 0x29 1x5
      - series: pinsync_dependency_up{instance="a", stream="building", dependency="store"}
        values: 1 0x29 1x5
      - series: pinsync_dependency_up{instance="b", stream="developer", dependency="store"}
        values: 1 0x29 1x5
      - series: pinsync_dependency_up{instance="b", stream="building", dependency="store"}
        values: 1 0x29 1x5
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+60x30 0x5
      - series: pinsync_late_events{instance="a", stream="developer", kind="developer"}
        values: 0+9x30 0x5
    alert_rule_test:
      - {eval_time: 2m, alertname: PinsyncDependencyDown, exp_alerts: []}
      - eval_time: 3m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, server: ClickHouse}
            exp_annotations:
              summary: pinsync cannot use ClickHouse
              runbook: docs/operations.md#pinsyncdependencydown
      - {eval_time: 33m, alertname: PinsyncDependencyDown, exp_alerts: []}
    promql_expr_test:
      - eval_time: 30m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: [{labels: "{}", value: 1}]
      - eval_time: 33m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []

  - name: an outage of PostgreSQL pages once, and not again while the stream catches up
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="store"}
        values: 0x19 1x10
      - series: pinsync_dependency_up{instance="a", stream="outbox", dependency="store"}
        values: 0x19 1x10
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x21 1000-100x8
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 0+1000x21 19000-2000x8
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 0+60x21 0x8
    alert_rule_test:
      - eval_time: 19m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, server: PostgreSQL}
            exp_annotations:
              summary: pinsync cannot use PostgreSQL
              runbook: docs/operations.md#pinsyncdependencydown
    promql_expr_test:
      - eval_time: 19m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: [{labels: "{}", value: 1}]
      - eval_time: 22m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []
      - eval_time: 24m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []
      - eval_time: 26m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []
      - eval_time: 28m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: []

  - name: an outage of Kafka pages once
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="broker"}
        values: 0x10
      - series: pinsync_dependency_up{instance="a", stream="outbox", dependency="broker"}
        values: 0x10
      - series: pinsync_dependency_up{instance="a", stream="developer", dependency="broker"}
        values: 0x10
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 0+60x10
    alert_rule_test:
      - eval_time: 10m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, server: Kafka}
            exp_annotations:
              summary: pinsync cannot use Kafka
              runbook: docs/operations.md#pinsyncdependencydown
    promql_expr_test:
      - eval_time: 10m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: [{labels: "{}", value: 1}]

  - name: one instance that cannot reach its store fires
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="store"}
        values: 1 0x10
      - series: pinsync_dependency_up{instance="b", stream="handbook", dependency="store"}
        values: 1x11
    alert_rule_test:
      - eval_time: 3m
        alertname: PinsyncDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, server: PostgreSQL}
            exp_annotations:
              summary: pinsync cannot use PostgreSQL
              runbook: docs/operations.md#pinsyncdependencydown

  - name: a short break is quiet
    interval: 1m
    input_series:
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="broker"}
        values: 1 0 0 1 1
    alert_rule_test:
      - {eval_time: 2m, alertname: PinsyncDependencyDown, exp_alerts: []}
      - {eval_time: 3m, alertname: PinsyncDependencyDown, exp_alerts: []}

  - name: a stream that waits pages once, until it is let in
    interval: 1m
    input_series:
      - series: pinsync_stream_refused{instance="a", stream="handbook"}
        values: 1x10 0x3
      - series: pinsync_dependency_up{instance="a", stream="handbook", dependency="store"}
        values: 0x10 1x3
      - series: chessboard_handbook_sync_lag_seconds{instance="a", kind="city"}
        values: 0+60x10 0x3
      - series: pinsync_late_events{instance="a", stream="handbook", kind="city"}
        values: 1x10 0x3
    alert_rule_test:
      - {eval_time: 1m, alertname: PinsyncStreamWaits, exp_alerts: []}
      - eval_time: 2m
        alertname: PinsyncStreamWaits
        exp_alerts:
          - exp_labels: {severity: critical, stream: handbook}
            exp_annotations:
              summary: the handbook stream waits for an operator
              runbook: docs/operations.md#pinsyncstreamwaits
      - {eval_time: 13m, alertname: PinsyncStreamWaits, exp_alerts: []}
    promql_expr_test:
      - eval_time: 10m
        expr: count(ALERTS{severity="critical", alertstate="firing"})
        exp_samples: [{labels: "{}", value: 1}]

  - name: an outbox event that waits fires, even while others are published
    interval: 1m
    input_series:
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 0+60x10 0x5
      - series: pinsync_outbox_published_total{instance="a"}
        values: 0+100x15
    alert_rule_test:
      - {eval_time: 6m, alertname: PinsyncOutboxStuck, exp_alerts: []}
      - eval_time: 7m
        alertname: PinsyncOutboxStuck
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: an outbox event has waited for 7m 0s
              runbook: docs/operations.md#pinsyncoutboxstuck
      - {eval_time: 13m, alertname: PinsyncOutboxStuck, exp_alerts: []}

  - name: a large outbox that moves is quiet
    interval: 1m
    input_series:
      - series: pinsync_outbox_age_seconds{instance="a"}
        values: 40x20
      - series: pinsync_outbox_backlog_events{instance="a"}
        values: 50000x20
    alert_rule_test:
      - {eval_time: 20m, alertname: PinsyncOutboxStuck, exp_alerts: []}

  - name: the end of the last instance pages once
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x4 stale
    alert_rule_test:
      - {eval_time: 9m, alertname: PinsyncDown, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: no instance of pinsync is running
              runbook: docs/operations.md#pinsyncdown
      - {eval_time: 10m, alertname: PinsyncStreamAbsent, exp_alerts: []}

  - name: a stream that is no longer run is a warning, for an hour
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="b", stream="handbook"}
        values: 0x70
    alert_rule_test:
      - {eval_time: 9m, alertname: PinsyncStreamAbsent, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncStreamAbsent
        exp_alerts:
          - exp_labels: {severity: warning, stream: outbox}
            exp_annotations:
              summary: no instance is running the outbox stream any more
              runbook: docs/operations.md#pinsyncstreamabsent
      - {eval_time: 70m, alertname: PinsyncStreamAbsent, exp_alerts: []}

  - name: a replaced instance is quiet
    interval: 1m
    input_series:
      - series: pinsync_stream_start_time_seconds{instance="a", stream="outbox"}
        values: 0x4 stale
      - series: pinsync_stream_start_time_seconds{instance="b", stream="outbox"}
        values: _x7 410x20
    alert_rule_test:
      - {eval_time: 6m, alertname: PinsyncDown, exp_alerts: []}
      - {eval_time: 20m, alertname: PinsyncDown, exp_alerts: []}
      - {eval_time: 20m, alertname: PinsyncStreamAbsent, exp_alerts: []}

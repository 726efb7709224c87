# Cases for PinsyncDimensionLag.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: an outage fires once for all instances, and ends
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+60x20 0x5
      - series: dev_stats_dim_ingest_lag_seconds{instance="b", dimension="developer"}
        values: 0+60x20 0x5
      - series: pinsync_events_total{instance="a", stream="developer", kind="developer", outcome="applied"}
        values: 7x20 90x5
    alert_rule_test:
      - {eval_time: 17m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 18m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 18m 0s behind
              runbook: docs/operations.md#pinsyncdimensionlag
      - {eval_time: 21m, alertname: PinsyncDimensionLag, exp_alerts: []}

  - name: a bootstrap is quiet
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 864000-3600x60
      - series: pinsync_events_total{instance="a", stream="developer", kind="developer", outcome="applied"}
        values: 0+1000x60
    alert_rule_test:
      - {eval_time: 3m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - {eval_time: 40m, alertname: PinsyncDimensionLag, exp_alerts: []}

  - name: a stuck dimension fires while other streams flow
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+60x20
      - series: pinsync_events_total{instance="a", stream="developer", kind="developer", outcome="applied"}
        values: 7x20
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="building"}
        values: 864000-3600x20
      - series: pinsync_events_total{instance="a", stream="building", kind="building", outcome="applied"}
        values: 0+1000x20
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+1000x20
    alert_rule_test:
      - eval_time: 18m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 18m 0s behind
              runbook: docs/operations.md#pinsyncdimensionlag

  - name: a consumer slower than its producer fires
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+30x50
      - series: pinsync_events_total{instance="a", stream="developer", kind="developer", outcome="applied"}
        values: 0+1000x50
    alert_rule_test:
      - {eval_time: 47m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 48m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 24m 0s behind
              runbook: docs/operations.md#pinsyncdimensionlag

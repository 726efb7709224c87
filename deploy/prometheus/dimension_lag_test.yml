# Cases for PinsyncDimensionLag.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a stuck dimension fires once for all instances, while another catches up
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+60x20
      - series: pinsync_late_events{instance="a", stream="developer", kind="developer"}
        values: 1x20
      - series: dev_stats_dim_ingest_lag_seconds{instance="b", dimension="developer"}
        values: 0+60x20
      - series: pinsync_late_events{instance="b", stream="developer", kind="developer"}
        values: 1x20
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="building"}
        values: 864000-3600x20
      - series: pinsync_late_events{instance="a", stream="building", kind="building"}
        values: 900000-1000x20
    alert_rule_test:
      - {eval_time: 15m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 16m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 16m 0s behind
              runbook: docs/operations.md#pinsyncdimensionlag

  - name: a consumer that falls behind fires
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0+30x40
      - series: pinsync_late_events{instance="a", stream="developer", kind="developer"}
        values: 0+1000x40
    alert_rule_test:
      - {eval_time: 30m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 31m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 15m 30s behind
              runbook: docs/operations.md#pinsyncdimensionlag

  - name: a bootstrap over events of one timestamp is quiet
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 0 86400+60x60
      - series: pinsync_late_events{instance="a", stream="developer", kind="developer"}
        values: 0 900000-1000x60
    alert_rule_test:
      - {eval_time: 1m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - {eval_time: 3m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - {eval_time: 4m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - {eval_time: 60m, alertname: PinsyncDimensionLag, exp_alerts: []}

  - name: a bootstrap that stops fires
    interval: 1m
    input_series:
      - series: dev_stats_dim_ingest_lag_seconds{instance="a", dimension="developer"}
        values: 7200-600x5 4260+60x10
      - series: pinsync_late_events{instance="a", stream="developer", kind="developer"}
        values: 900000-1000x5 895000x10
    alert_rule_test:
      - {eval_time: 8m, alertname: PinsyncDimensionLag, exp_alerts: []}
      - eval_time: 10m
        alertname: PinsyncDimensionLag
        exp_alerts:
          - exp_labels: {severity: warning, dimension: developer}
            exp_annotations:
              summary: the developer dimension is 1h 15m 0s behind
              runbook: docs/operations.md#pinsyncdimensionlag

# Cases for PinsyncStaleEvents.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one frozen record that is updated hourly fires among other traffic, until it is mended
    interval: 1m
    input_series:
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="stale"}
        values: 0x4 1x59 2x59 3x59 4x90
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+500x275
    alert_rule_test:
      - {eval_time: 180m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - eval_time: 190m
        alertname: PinsyncStaleEvents
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook, kind: city}
            exp_annotations:
              summary: city events keep being skipped as stale
              runbook: docs/operations.md#pinsyncstaleevents
      - {eval_time: 250m, alertname: PinsyncStaleEvents, exp_alerts: []}

  - name: a resync from 1 fires at once
    interval: 1m
    input_series:
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="stale"}
        values: 0x19 250x20
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+2x40
    alert_rule_test:
      - {eval_time: 19m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - eval_time: 20m
        alertname: PinsyncStaleEvents
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook, kind: city}
            exp_annotations:
              summary: city events keep being skipped as stale
              runbook: docs/operations.md#pinsyncstaleevents
      - {eval_time: 36m, alertname: PinsyncStaleEvents, exp_alerts: []}

  - name: two short redeliveries are quiet
    interval: 1m
    input_series:
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="stale"}
        values: 0x19 40x44 60x30
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0x95
    alert_rule_test:
      - {eval_time: 20m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - {eval_time: 30m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - {eval_time: 70m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - {eval_time: 90m, alertname: PinsyncStaleEvents, exp_alerts: []}

  - name: a batch that is delivered again in a backlog is quiet
    interval: 1m
    input_series:
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="stale"}
        values: 0x19 5000x20
      - series: pinsync_events_total{instance="a", stream="handbook", kind="city", outcome="applied"}
        values: 0+10000x40
    alert_rule_test:
      - {eval_time: 20m, alertname: PinsyncStaleEvents, exp_alerts: []}
      - {eval_time: 30m, alertname: PinsyncStaleEvents, exp_alerts: []}

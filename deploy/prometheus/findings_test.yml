# Cases for the alerts on an audit's findings.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: drift that was left counts once for all instances, and clears once it is mended
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="missing"}
        values: 0 3 3 0
      - series: pinsync_findings{instance="a", stream="developer", finding="different"}
        values: 0 2 2 0
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 60 60 180
      - series: pinsync_findings{instance="b", stream="developer", finding="missing"}
        values: 0 3 3 0
      - series: pinsync_findings{instance="b", stream="developer", finding="different"}
        values: 0 2 2 0
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: 0 60 60 180
    alert_rule_test:
      - {eval_time: 0m, alertname: PinsyncDrift, exp_alerts: []}
      - eval_time: 1m
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit left 5 repairs undone in the developer copy
              runbook: docs/operations.md#pinsyncdrift
      - {eval_time: 1m, alertname: PinsyncVersionConflict, exp_alerts: []}
      - {eval_time: 1m, alertname: PinsyncRowsVanished, exp_alerts: []}
      - {eval_time: 1m, alertname: PinsyncEventsLost, exp_alerts: []}
      - {eval_time: 3m, alertname: PinsyncDrift, exp_alerts: []}

  - name: an instance with an old verdict neither keeps an alert nor hides one
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="missing"}
        values: 3x4
      - series: pinsync_findings{instance="a", stream="developer", finding="blocked"}
        values: 0x4
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0x4
      - series: pinsync_findings{instance="b", stream="developer", finding="missing"}
        values: 3 0 0 0
      - series: pinsync_findings{instance="b", stream="developer", finding="blocked"}
        values: 0 1 1 1
      - series: pinsync_verified_timestamp_seconds{instance="b", stream="developer"}
        values: 0 60 60 60
    alert_rule_test:
      - eval_time: 0m
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit left 3 repairs undone in the developer copy
              runbook: docs/operations.md#pinsyncdrift
      - {eval_time: 2m, alertname: PinsyncDrift, exp_alerts: []}
      - eval_time: 2m
        alertname: PinsyncVersionConflict
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, finding: blocked}
            exp_annotations:
              summary: the developer copy has records that are blocked
              runbook: docs/operations.md#pinsyncversionconflict

  - name: a project's name is drift only once no row is ahead
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="handbook", finding="project-name"}
        values: 4 4
      - series: pinsync_findings{instance="a", stream="handbook", finding="ahead"}
        values: 1 0
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="handbook"}
        values: 0 60
    alert_rule_test:
      - {eval_time: 0m, alertname: PinsyncDrift, exp_alerts: []}
      - eval_time: 1m
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: handbook}
            exp_annotations:
              summary: the last audit left 4 repairs undone in the handbook copy
              runbook: docs/operations.md#pinsyncdrift

  - name: a finding fires through a restart
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="missing"}
        values: 3 3 stale
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 0 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: PinsyncDrift
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the last audit left 3 repairs undone in the developer copy
              runbook: docs/operations.md#pinsyncdrift

  - name: each conflict fires under its name, and is not also drift
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="blocked"}
        values: 0 2 0
      - series: pinsync_findings{instance="a", stream="developer", finding="outranked"}
        values: 0 1 0
      - series: pinsync_findings{instance="a", stream="developer", finding="ahead"}
        values: 0 1 0
      - series: pinsync_drift_rows{instance="a", stream="developer"}
        values: 0 1 0
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0+60x2
    alert_rule_test:
      - {eval_time: 0m, alertname: PinsyncVersionConflict, exp_alerts: []}
      - eval_time: 1m
        alertname: PinsyncVersionConflict
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer, finding: ahead}
            exp_annotations:
              summary: the developer copy has records that are ahead
              runbook: docs/operations.md#pinsyncversionconflict
          - exp_labels: {severity: warning, stream: developer, finding: blocked}
            exp_annotations:
              summary: the developer copy has records that are blocked
              runbook: docs/operations.md#pinsyncversionconflict
          - exp_labels: {severity: warning, stream: developer, finding: outranked}
            exp_annotations:
              summary: the developer copy has records that are outranked
              runbook: docs/operations.md#pinsyncversionconflict
      - {eval_time: 1m, alertname: PinsyncDrift, exp_alerts: []}
      - {eval_time: 2m, alertname: PinsyncVersionConflict, exp_alerts: []}

  - name: vanished rows fire until the loss is accepted
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="vanished"}
        values: 0 1000x30 0
      - series: pinsync_findings{instance="a", stream="developer", finding="lost"}
        values: 0x32
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 60x30 1920
    alert_rule_test:
      - {eval_time: 0m, alertname: PinsyncRowsVanished, exp_alerts: []}
      - eval_time: 31m
        alertname: PinsyncRowsVanished
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: the developer copy lacks 1000 rows that its topics cannot bring back
              runbook: docs/operations.md#pinsyncrowsvanished
      - {eval_time: 31m, alertname: PinsyncDrift, exp_alerts: []}
      - {eval_time: 31m, alertname: PinsyncEventsLost, exp_alerts: []}
      - {eval_time: 32m, alertname: PinsyncRowsVanished, exp_alerts: []}

  - name: a loss that an audit finds fires alone until it is accepted
    interval: 1m
    input_series:
      - series: pinsync_findings{instance="a", stream="developer", finding="vanished"}
        values: 0 1000x30 0
      - series: pinsync_findings{instance="a", stream="developer", finding="lost"}
        values: 0 5x30 0
      - series: pinsync_verified_timestamp_seconds{instance="a", stream="developer"}
        values: 0 60x30 1920
    alert_rule_test:
      - {eval_time: 0m, alertname: PinsyncEventsLost, exp_alerts: []}
      - eval_time: 31m
        alertname: PinsyncEventsLost
        exp_alerts:
          - exp_labels: {severity: critical, stream: developer}
            exp_annotations:
              summary: retention removed developer events before they were stored
              runbook: docs/operations.md#pinsynceventslost
      - {eval_time: 31m, alertname: PinsyncRowsVanished, exp_alerts: []}
      - {eval_time: 32m, alertname: PinsyncEventsLost, exp_alerts: []}

# Cases for PinsyncDeadLetters.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: it fires while another instance takes over the count
    interval: 1m
    input_series:
      - series: pinsync_unresolved_letters{instance="a", stream="developer"}
        values: 2x4 stale
      - series: pinsync_unresolved_letters{instance="b", stream="developer"}
        values: _x9 2x4 0
    alert_rule_test:
      - eval_time: 7m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: "unresolved dead letters of the developer stream: 2"
              runbook: docs/operations.md#pinsyncdeadletters
      - eval_time: 10m
        alertname: PinsyncDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: "unresolved dead letters of the developer stream: 2"
              runbook: docs/operations.md#pinsyncdeadletters
      - {eval_time: 14m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: a former instance's count does not come back in a restart
    interval: 1m
    input_series:
      - series: pinsync_unresolved_letters{instance="a", stream="developer"}
        values: 2x4 stale
      - series: pinsync_unresolved_letters{instance="b", stream="developer"}
        values: _x5 0 0 stale _ 0
    alert_rule_test:
      - {eval_time: 5m, alertname: PinsyncDeadLetters, exp_alerts: []}
      - {eval_time: 8m, alertname: PinsyncDeadLetters, exp_alerts: []}

  - name: a letter that a newer event resolved is quiet
    interval: 1m
    input_series:
      - series: pinsync_unresolved_letters{instance="a", stream="developer"}
        values: 0x5
      - series: pinsync_dimension_dlq_total{instance="a", stream="developer"}
        values: 0 1x4
    alert_rule_test:
      - {eval_time: 2m, alertname: PinsyncDeadLetters, exp_alerts: []}

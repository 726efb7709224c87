# Cases for PinsyncContractMismatch. Start times are in seconds since the case began.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a mismatch in a long-running process fires for 15 minutes
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="a"}
        values: 0x29 1x30
      - series: pinsync_dimension_contract_mismatch_total{instance="a", stream="developer"}
        values: 0x29 1x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 5m, alertname: PinsyncContractMismatch, exp_alerts: []}
      - {eval_time: 29m, alertname: PinsyncContractMismatch, exp_alerts: []}
      - eval_time: 30m
        alertname: PinsyncContractMismatch
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch
      - {eval_time: 46m, alertname: PinsyncContractMismatch, exp_alerts: []}

  - name: a mismatch before a new instance's first scrape fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="a"}
        values: _x30 1x30
      - series: pinsync_dimension_contract_mismatch_total{instance="a", stream="developer"}
        values: _x30 1x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: _x30 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: _x30 1790x30
    alert_rule_test:
      - eval_time: 30m
        alertname: PinsyncContractMismatch
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch
      - {eval_time: 46m, alertname: PinsyncContractMismatch, exp_alerts: []}

  - name: a restart that hides the counter's reset fires
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="a"}
        values: 1x60
      - series: pinsync_dimension_contract_mismatch_total{instance="a", stream="developer"}
        values: 1x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x29 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x29 1790x30
    alert_rule_test:
      - {eval_time: 29m, alertname: PinsyncContractMismatch, exp_alerts: []}
      - eval_time: 30m
        alertname: PinsyncContractMismatch
        exp_alerts:
          - exp_labels: {severity: warning, stream: handbook}
            exp_annotations:
              summary: handbook events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch
          - exp_labels: {severity: warning, stream: developer}
            exp_annotations:
              summary: developer events have an unknown ContractVersion
              runbook: docs/operations.md#pinsynccontractmismatch

  - name: a restart with no new mismatch is quiet
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="a"}
        values: 3x29 0x30
      - series: pinsync_dimension_contract_mismatch_total{instance="a", stream="developer"}
        values: 3x29 0x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x29 1790x30
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x29 1790x30
    alert_rule_test:
      - {eval_time: 31m, alertname: PinsyncContractMismatch, exp_alerts: []}

  - name: one instance's start does not revive another's old count
    interval: 1m
    input_series:
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="a"}
        values: 3x60
      - series: pinsync_dimension_contract_mismatch_total{instance="a", stream="developer"}
        values: 3x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="handbook"}
        values: 0x60
      - series: pinsync_stream_start_time_seconds{instance="a", stream="developer"}
        values: 0x60
      - series: chessboard_handbook_sync_contract_mismatch_total{instance="b"}
        values: _x30 0x30
      - series: pinsync_dimension_contract_mismatch_total{instance="b", stream="developer"}
        values: _x30 0x30
      - series: pinsync_stream_start_time_seconds{instance="b", stream="handbook"}
        values: _x30 1790x30
      - series: pinsync_stream_start_time_seconds{instance="b", stream="developer"}
        values: _x30 1790x30
    alert_rule_test:
      - {eval_time: 31m, alertname: PinsyncContractMismatch, exp_alerts: []}

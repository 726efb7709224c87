# Alert rules for one deployment of pinsync, scraped at least once a minute.
# Every instance reports the same lag and outbox figures, hence max; counters
# are each instance's own, hence sum.
groups:
  # increase() misses what a counter gained between a start and the first scrape,
  # so the second half of each rule takes a young process's counter as it stands.
  - name: pinsync-events
    rules:
      - alert: PinsyncDeadLetters
        expr: |
          sum(increase(chessboard_handbook_sync_dlq_total[15m])) > 0
          or
          sum(
            chessboard_handbook_sync_dlq_total
            and ignoring (stream) time() - pinsync_stream_start_time_seconds{stream="handbook"} < 15 * 60
          ) > 0
        labels:
          severity: warning
          stream: handbook
        annotations:
          summary: handbook events were dead-lettered
          runbook: docs/operations.md#pinsyncdeadletters

      - alert: PinsyncDeadLetters
        expr: |
          sum by (stream) (increase(pinsync_dimension_dlq_total[15m])) > 0
          or
          sum by (stream) (
            pinsync_dimension_dlq_total
            and time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stream }} events were dead-lettered"
          runbook: docs/operations.md#pinsyncdeadletters

      - alert: PinsyncContractMismatch
        expr: |
          sum(increase(chessboard_handbook_sync_contract_mismatch_total[15m])) > 0
          or
          sum(
            chessboard_handbook_sync_contract_mismatch_total
            and ignoring (stream) time() - pinsync_stream_start_time_seconds{stream="handbook"} < 15 * 60
          ) > 0
        labels:
          severity: warning
          stream: handbook
        annotations:
          summary: handbook events have an unknown ContractVersion
          runbook: docs/operations.md#pinsynccontractmismatch

      - alert: PinsyncContractMismatch
        expr: |
          sum by (stream) (increase(pinsync_dimension_contract_mismatch_total[15m])) > 0
          or
          sum by (stream) (
            pinsync_dimension_contract_mismatch_total
            and time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stream }} events have an unknown ContractVersion"
          runbook: docs/operations.md#pinsynccontractmismatch

  # A bootstrap reads old events, so a high lag is excused while events of that
  # very kind are being stored. The excuse ends when a lag that was over the limit
  # 15 minutes ago is no lower now: a partition is stuck, or the consumer is slower
  # than the producer.
  - name: pinsync-lag
    rules:
      - alert: PinsyncHandbookLag
        expr: |
          max by (kind) (chessboard_handbook_sync_lag_seconds) > 5 * 60
          unless (
            sum by (kind) (increase(pinsync_events_total{stream="handbook"}[2m])) > 0
            unless
            max by (kind) (chessboard_handbook_sync_lag_seconds)
              >= (max by (kind) (chessboard_handbook_sync_lag_seconds offset 15m) > 5 * 60)
          )
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.kind }} handbook is {{ $value | humanizeDuration }} behind
          runbook: docs/operations.md#pinsynchandbooklag

      - alert: PinsyncDimensionLag
        expr: |
          max by (dimension) (dev_stats_dim_ingest_lag_seconds) > 15 * 60
          unless (
            sum by (dimension) (
              label_replace(increase(pinsync_events_total[2m]), "dimension", "$1", "stream", "(.+)")
            ) > 0
            unless
            max by (dimension) (dev_stats_dim_ingest_lag_seconds)
              >= (max by (dimension) (dev_stats_dim_ingest_lag_seconds offset 15m) > 15 * 60)
          )
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.dimension }} dimension is {{ $value | humanizeDuration }} behind
          runbook: docs/operations.md#pinsyncdimensionlag

  - name: pinsync-health
    rules:
      - alert: PinsyncOutboxStuck
        expr: max(pinsync_outbox_age_seconds) > 5 * 60
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: an outbox event has waited for {{ $value | humanizeDuration }}
          runbook: docs/operations.md#pinsyncoutboxstuck

      - alert: PinsyncDependencyDown
        expr: min by (stream, dependency) (pinsync_dependency_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.stream }} stream cannot reach its {{ $labels.dependency }}
          runbook: docs/operations.md#pinsyncdependencydown

      # With no process there are no metrics, and every rule above is silent.
      - alert: PinsyncStreamAbsent
        expr: |
          group by (stream) (last_over_time(pinsync_stream_start_time_seconds[1d]))
          unless
          group by (stream) (pinsync_stream_start_time_seconds)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: no instance is running the {{ $labels.stream }} stream
          runbook: docs/operations.md#pinsyncstreamabsent

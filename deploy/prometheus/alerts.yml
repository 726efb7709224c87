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

  # The stream runs well, but its copy may be wrong. The first two rules take a young
  # process's counter as those of pinsync-events do.
  - name: pinsync-integrity
    rules:
      - alert: PinsyncEventsLost
        expr: |
          sum by (stream) (increase(pinsync_lost_events_total[15m])) > 0
          or
          sum by (stream) (
            pinsync_lost_events_total
            and time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: retention removed {{ $labels.stream }} events before they were stored
          runbook: docs/operations.md#pinsynceventslost

      - alert: PinsyncAnomaly
        expr: |
          sum by (stream, anomaly) (increase(pinsync_anomalies_total[15m])) > 0
          or
          sum by (stream, anomaly) (
            pinsync_anomalies_total
            and ignoring (anomaly) time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} stream saw the anomaly {{ $labels.anomaly }}
          runbook: docs/operations.md#pinsyncanomaly

      # A redelivery is one burst, and a small part of the traffic. A frozen record is
      # stale at every update: the first half looks for four ten-minute periods in a day,
      # the last of them recent. A resync from 1 is a burst that outnumbers all else.
      - alert: PinsyncStaleEvents
        expr: |
          (
            count_over_time(
              (sum by (stream, kind) (increase(pinsync_events_total{outcome="stale"}[11m])) > 0)[1d:10m]
            ) >= 4
            and
            sum by (stream, kind) (increase(pinsync_events_total{outcome="stale"}[1h])) > 0
          )
          or
          (
            sum by (stream, kind) (increase(pinsync_events_total{outcome="stale"}[15m])) > 100
            >
            sum by (stream, kind) (increase(pinsync_events_total{outcome!="stale"}[15m]))
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.kind }} events keep being skipped as stale"
          runbook: docs/operations.md#pinsyncstaleevents

      # The auditing instance can change, and each keeps its own last result. Only the
      # newest counts, even if its instance has gone.
      - alert: PinsyncDrift
        expr: |
          max by (stream) (
            last_over_time(pinsync_drift_rows[3d])
            and topk by (stream) (1, last_over_time(pinsync_verified_timestamp_seconds[3d]))
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: the last audit found {{ $value }} wrong rows in the {{ $labels.stream }} copy
          runbook: docs/operations.md#pinsyncdrift

      # The limit suits a PINSYNC_VERIFY_EVERY of up to a day. Lower it for a shorter one.
      - alert: PinsyncAuditStopped
        expr: time() - max by (stream) (last_over_time(pinsync_verified_timestamp_seconds[3d])) > 26 * 3600
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy was last audited {{ $value | humanizeDuration }} ago
          runbook: docs/operations.md#pinsyncauditstopped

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

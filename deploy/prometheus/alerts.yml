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

  # The stream runs well, but its copy may be wrong. A young process's counter is taken
  # as in pinsync-events. Every instance reports the last audit's findings, but one that
  # is cut off from the store reports an old audit's: topk picks one that has the newest.
  # last_over_time keeps an alert through a restart.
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
          or
          sum by (stream) (
            last_over_time(pinsync_findings{finding="lost"}[15m])
            and ignoring (finding) topk by (stream) (1, last_over_time(pinsync_verified_timestamp_seconds[15m]))
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: retention removed {{ $labels.stream }} events before they were stored
          runbook: docs/operations.md#pinsynceventslost

      # Beside lost events it would only repeat PinsyncEventsLost, which has the same cure.
      - alert: PinsyncRowsVanished
        expr: |
          sum by (stream) (
            (
              last_over_time(pinsync_findings{finding="vanished"}[15m])
              unless ignoring (finding) last_over_time(pinsync_findings{finding="lost"}[15m]) > 0
            )
            and ignoring (finding) topk by (stream) (1, last_over_time(pinsync_verified_timestamp_seconds[15m]))
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.stream }} copy lacks {{ $value }} rows that its topics cannot bring back
          runbook: docs/operations.md#pinsyncrowsvanished

      # The consumer sees an outranked row before an audit does. Both give the same alert.
      - alert: PinsyncVersionConflict
        expr: |
          sum by (stream, finding) (
            last_over_time(pinsync_findings{finding=~"blocked|outranked|ahead"}[15m])
            and ignoring (finding) topk by (stream) (1, last_over_time(pinsync_verified_timestamp_seconds[15m]))
          ) > 0
          or
          sum by (stream, finding) (
            label_replace(
              increase(pinsync_anomalies_total{anomaly="outranked"}[15m]) > 0
              or
              pinsync_anomalies_total{anomaly="outranked"}
              and ignoring (anomaly) time() - pinsync_stream_start_time_seconds < 15 * 60,
              "finding", "$1", "anomaly", "(.+)"
            )
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy has records that are {{ $labels.finding }}
          runbook: docs/operations.md#pinsyncversionconflict

      - alert: PinsyncAnomaly
        expr: |
          sum by (stream, anomaly) (increase(pinsync_anomalies_total{anomaly!="outranked"}[15m])) > 0
          or
          sum by (stream, anomaly) (
            pinsync_anomalies_total{anomaly!="outranked"}
            and ignoring (anomaly) time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} stream saw the anomaly {{ $labels.anomaly }}
          runbook: docs/operations.md#pinsyncanomaly

      # These are the findings that an audit repairs, unless it may not or the store refuses.
      # It also leaves the projects of a row that is ahead, which has its own alert.
      - alert: PinsyncDrift
        expr: |
          sum by (stream) (
            (
              last_over_time(pinsync_findings{finding=~"missing|older|different|letter-missing"}[15m])
              or
              last_over_time(pinsync_findings{finding="project-name"}[15m])
              unless ignoring (finding) last_over_time(pinsync_findings{finding="ahead"}[15m]) > 0
            )
            and ignoring (finding) topk by (stream) (1, last_over_time(pinsync_verified_timestamp_seconds[15m]))
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: the last audit left {{ $value }} repairs undone in the {{ $labels.stream }} copy
          runbook: docs/operations.md#pinsyncdrift

      # It counts the hours that had repairs. One repair may touch two of them, and 75 hours
      # always hold three daily audits.
      - alert: PinsyncRepairsRecur
        expr: |
          count_over_time(
            group by (stream) (
              pinsync_repaired_rows_total > pinsync_repaired_rows_total offset 1h
              or
              pinsync_repaired_rows_total > 0 and time() - pinsync_stream_start_time_seconds < 3600
            )[75h:1h]
          ) >= 3
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy keeps needing repairs
          runbook: docs/operations.md#pinsyncrepairsrecur

      # A copy that was never audited counts from its first start. A stream that is absent or
      # cut off has an alert of its own, and the hour lets it make up an audit afterwards.
      # The limit suits the default PINSYNC_VERIFY_EVERY. If that is 0, delete the rule.
      - alert: PinsyncAuditStopped
        expr: |
          time() - (
            max by (stream) (last_over_time(pinsync_verified_timestamp_seconds[15m]))
            or
            min by (stream) (min_over_time(pinsync_stream_start_time_seconds{stream!="outbox"}[2d]))
          ) > 25 * 3600
          and on (stream) last_over_time(pinsync_stream_start_time_seconds[15m])
          unless on (stream) pinsync_dependency_up == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy has had no audit for {{ $value | humanizeDuration }}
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

# Alert rules for every deployment of pinsync in a Prometheus of 2.42 or later. A deployment is
# a namespace and a job. Its instances report the same gauges, hence max; counters are each
# instance's own, hence sum. Only a critical alert is meant to page.
groups:
  - name: pinsync-health
    rules:
      # With no process there are no metrics, and every other rule is silent.
      - alert: PinsyncDown
        expr: |
          group by (namespace, job) (last_over_time(pinsync_stream_start_time_seconds[1d]))
          unless
          group by (namespace, job) (pinsync_stream_start_time_seconds)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: no instance of pinsync is running
          runbook: docs/operations.md#pinsyncdown

      # The stream may have been removed on purpose, so this ends by itself.
      - alert: PinsyncStreamAbsent
        expr: |
          (
            group by (namespace, job, stream) (last_over_time(pinsync_stream_start_time_seconds[1h]))
            unless
            group by (namespace, job, stream) (pinsync_stream_start_time_seconds)
          )
          and on (namespace, job) pinsync_stream_start_time_seconds
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: no instance is running the {{ $labels.stream }} stream any more
          runbook: docs/operations.md#pinsyncstreamabsent

      - alert: PinsyncStreamWaits
        expr: max by (namespace, job, stream) (pinsync_stream_refused) == 1
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.stream }} stream waits for an operator
          runbook: docs/operations.md#pinsyncstreamwaits

      # One alert for each server, however many streams use it. A stream that is refused its
      # copy reports its store as down, but has the alert above.
      - alert: PinsyncDependencyDown
        expr: group by (namespace, job) (pinsync_dependency_up{dependency="broker"} == 0)
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
          server: Kafka
        annotations:
          summary: pinsync cannot use Kafka
          runbook: docs/operations.md#pinsyncdependencydown

      - alert: PinsyncDependencyDown
        expr: |
          group by (namespace, job) (
            pinsync_dependency_up{dependency="store", stream=~"handbook|outbox"} == 0
            unless ignoring (dependency) pinsync_stream_refused == 1
          )
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
          server: PostgreSQL
        annotations:
          summary: pinsync cannot use PostgreSQL
          runbook: docs/operations.md#pinsyncdependencydown

      - alert: PinsyncDependencyDown
        expr: |
          group by (namespace, job) (
            pinsync_dependency_up{dependency="store", stream!~"handbook|outbox"} == 0
            unless ignoring (dependency) pinsync_stream_refused == 1
          )
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
          server: ClickHouse
        annotations:
          summary: pinsync cannot use ClickHouse
          runbook: docs/operations.md#pinsyncdependencydown

      # A bootstrap or a resync reads old events, so a lag over the limit is not enough: the late
      # backlog must be no smaller than it was 3 to 5 minutes ago. Partitions that flow are not in it.
      # A cause that has paged already does not page again here, nor in the next rule.
      - alert: PinsyncHandbookLag
        expr: |
          max by (namespace, job, kind) (chessboard_handbook_sync_lag_seconds) > 5 * 60
          and
          max by (namespace, job, kind) (pinsync_late_events{stream="handbook"})
            >= max by (namespace, job, kind) (max_over_time(pinsync_late_events{stream="handbook"}[2m] offset 3m) > 0)
          unless on (namespace, job) last_over_time(ALERTS{
            alertname=~"PinsyncDependencyDown|PinsyncStreamWaits", alertstate="firing", server!="ClickHouse", stream=~"|handbook"
          }[5m])
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.kind }} handbook is {{ $value | humanizeDuration }} behind
          runbook: docs/operations.md#pinsynchandbooklag

      - alert: PinsyncOutboxStuck
        expr: |
          max by (namespace, job) (pinsync_outbox_age_seconds) > 5 * 60
          unless on (namespace, job) last_over_time(ALERTS{
            alertname=~"PinsyncDependencyDown|PinsyncStreamWaits", alertstate="firing", server!="ClickHouse", stream=~"|outbox"
          }[5m])
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: an outbox event has waited for {{ $value | humanizeDuration }}
          runbook: docs/operations.md#pinsyncoutboxstuck

      # As for the handbook, but it does not page, and so it fires in an outage too.
      - alert: PinsyncDimensionLag
        expr: |
          max by (namespace, job, dimension) (dev_stats_dim_ingest_lag_seconds) > 15 * 60
          and on (namespace, job, dimension) label_replace(
            max by (namespace, job, stream) (pinsync_late_events)
              >= max by (namespace, job, stream) (max_over_time(pinsync_late_events[2m] offset 3m) > 0),
            "dimension", "$1", "stream", "(.+)"
          )
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.dimension }} dimension is {{ $value | humanizeDuration }} behind
          runbook: docs/operations.md#pinsyncdimensionlag

  - name: pinsync-events
    rules:
      # One instance counts the letters. The last count stands until another takes over.
      - alert: PinsyncDeadLetters
        expr: last_over_time(max by (namespace, job, stream) (pinsync_unresolved_letters)[15m:15s]) > 0
        labels:
          severity: warning
        annotations:
          summary: "unresolved dead letters of the {{ $labels.stream }} stream: {{ $value }}"
          runbook: docs/operations.md#pinsyncdeadletters

      # increase() misses what a counter gained between a start and the first scrape,
      # so the second half takes a young process's counter as it stands.
      - alert: PinsyncContractMismatch
        expr: |
          sum by (namespace, job) (increase(chessboard_handbook_sync_contract_mismatch_total[15m])) > 0
          or
          sum by (namespace, job) (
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
          sum by (namespace, job, stream) (increase(pinsync_dimension_contract_mismatch_total[15m])) > 0
          or
          sum by (namespace, job, stream) (
            pinsync_dimension_contract_mismatch_total
            and time() - pinsync_stream_start_time_seconds < 15 * 60
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.stream }} events have an unknown ContractVersion"
          runbook: docs/operations.md#pinsynccontractmismatch

  # The stream runs well, but its copy is wrong.
  - name: pinsync-integrity
    rules:
      # What the last audit left, and what a consumer has met since; with no audit, in the last
      # 15 minutes. An instance that is cut off from the store reports an old audit, so topk picks
      # one that has the newest. The ranges keep a finding through a restart.
      - record: pinsync:open_findings
        expr: |
          sum by (namespace, job, stream, finding) (
            last_over_time(pinsync_findings[15m])
            and ignoring (finding) topk by (namespace, job, stream) (1, last_over_time(pinsync_verified_timestamp_seconds[15m]))
          ) > 0
          or
          group by (namespace, job, stream, finding) (
            (max_over_time(pinsync_finding_seen_timestamp_seconds[1d]) > 0)
            > on (namespace, job, stream) group_left () (
              max by (namespace, job, stream) (last_over_time(pinsync_verified_timestamp_seconds[15m]))
              or
              group by (namespace, job, stream) (pinsync_stream_start_time_seconds) * (time() - 15 * 60)
            )
          )

      - alert: PinsyncEventsLost
        expr: sum by (namespace, job, stream) (pinsync:open_findings{finding="lost"})
        labels:
          severity: critical
        annotations:
          summary: retention removed {{ $labels.stream }} events before they were stored
          runbook: docs/operations.md#pinsynceventslost

      # Beside lost events it would only repeat PinsyncEventsLost, which has the same cure.
      - alert: PinsyncRowsVanished
        expr: |
          sum by (namespace, job, stream) (
            pinsync:open_findings{finding="vanished"} unless ignoring (finding) pinsync:open_findings{finding="lost"}
          )
        labels:
          severity: critical
        annotations:
          summary: the {{ $labels.stream }} copy lacks {{ $value }} rows that its topics cannot bring back
          runbook: docs/operations.md#pinsyncrowsvanished

      - alert: PinsyncVersionConflict
        expr: sum by (namespace, job, stream, finding) (pinsync:open_findings{finding=~"blocked|outranked|ahead"})
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy has records that are {{ $labels.finding }}
          runbook: docs/operations.md#pinsyncversionconflict

      # These are the findings that an audit repairs, unless it may not or the store refuses.
      # It also leaves the projects of a row that is ahead, which has its own alert.
      - alert: PinsyncDrift
        expr: |
          sum by (namespace, job, stream) (
            pinsync:open_findings{finding=~"missing|older|different|letter-missing"}
            or
            pinsync:open_findings{finding="project-name"} unless ignoring (finding) pinsync:open_findings{finding="ahead"}
          )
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
            group by (namespace, job, stream) (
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

      # A copy that was never audited counts from its first start, and one whose audits are off
      # has no interval. A stream that is absent or cut off has an alert of its own, and the hour
      # lets it make up an audit afterwards.
      - alert: PinsyncAuditStopped
        expr: |
          time() - (
            max by (namespace, job, stream) (last_over_time(pinsync_verified_timestamp_seconds[15m]))
            or
            min by (namespace, job, stream) (min_over_time(pinsync_stream_start_time_seconds[2d]))
          ) > max by (namespace, job, stream) (last_over_time(pinsync_audit_interval_seconds[15m])) + 3600
          unless on (namespace, job, stream) pinsync_dependency_up == 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: the {{ $labels.stream }} copy has had no audit for {{ $value | humanizeDuration }}
          runbook: docs/operations.md#pinsyncauditstopped

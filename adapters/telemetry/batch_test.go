package telemetry_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestHandbookBatchIsCounted(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city", "region"})

	observer.Stored(ports.BatchReport{Stream: ports.StreamHandbook, Rows: 9, Projects: 70, Kinds: map[string]ports.KindReport{
		"city":   {Tally: event.Tally{Applied: 1, Duplicate: 2, Stale: 3, Tombstones: 4, Dead: 5}, UnknownContracts: 6},
		"region": {Tally: event.Tally{Applied: 10, Stale: 30, Dead: 50}, UnknownContracts: 60},
	}})

	wantSamples(t, registry, samples{
		"chessboard_handbook_sync_stale_events_total":                       33,
		"chessboard_handbook_sync_dlq_total":                                55,
		"chessboard_handbook_sync_contract_mismatch_total":                  66,
		"chessboard_handbook_name_refresh_projects_total":                   70,
		"pinsync_events_total{kind=city,outcome=applied,stream=handbook}":   1,
		"pinsync_events_total{kind=city,outcome=duplicate,stream=handbook}": 2,
		"pinsync_events_total{kind=city,outcome=stale,stream=handbook}":     3,
		"pinsync_events_total{kind=city,outcome=tombstone,stream=handbook}": 4,
		"pinsync_events_total{kind=city,outcome=dead,stream=handbook}":      5,
		"pinsync_events_total{kind=region,outcome=applied,stream=handbook}": 10,
	})
}

func TestDimensionBatchIsCounted(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city"})
	observer.Started(ports.StreamDeveloper, []string{"developer"})
	observer.Started("building", []string{"building"})

	observer.Stored(ports.BatchReport{Stream: ports.StreamDeveloper, Rows: 7, Kinds: map[string]ports.KindReport{
		"developer": {Tally: event.Tally{Applied: 20, Duplicate: 8, Stale: 6, Tombstones: 1, Dead: 2}, UnknownContracts: 3, UnknownEnums: 4},
	}})
	observer.Stored(ports.BatchReport{Stream: ports.StreamDeveloper})

	wantSamples(t, registry, samples{
		"dev_stats_dim_developer_upserted_total":                      7,
		"dev_stats_dim_ingest_batch_size_count{dimension=developer}":  1,
		"dev_stats_dim_ingest_batch_size_sum{dimension=developer}":    37,
		"pinsync_dimension_dlq_total{stream=developer}":               2,
		"pinsync_dimension_contract_mismatch_total{stream=developer}": 3,
		"chessboard_sync_unknown_enum_total{dimension=developer}":     4,
		"dev_stats_dim_building_upserted_total":                       0,
		"pinsync_dimension_dlq_total{stream=building}":                0,
		"chessboard_handbook_sync_dlq_total":                          0,
	})
}

func TestDimensionNameIsMadeFitForAMetricName(t *testing.T) {
	observer, registry := newObserver(t)
	for _, name := range []string{"layout-group", "layout.group"} {
		observer.Started(name, []string{name})
		observer.Stored(ports.BatchReport{Stream: name, Rows: 2})
	}
	wantSamples(t, registry, samples{
		"dev_stats_dim_layout_group_upserted_total":                4,
		"dev_stats_dim_ingest_lag_seconds{dimension=layout-group}": 0,
	})
}

func TestLatencyIsThatOfTheOldestAppliedEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observer, registry := newObserver(t)
		observer.Started(ports.StreamHandbook, []string{"city"})

		nothingApplied, fromAFastClock := time.Time{}, time.Now().Add(time.Hour)
		for _, oldest := range []time.Time{time.Now().Add(-1500 * time.Millisecond), nothingApplied, fromAFastClock} {
			observer.Stored(ports.BatchReport{Stream: ports.StreamHandbook, Oldest: oldest})
		}

		wantSamples(t, registry, samples{
			"pinsync_event_to_store_seconds_count{stream=handbook}": 2,
			"pinsync_event_to_store_seconds_sum{stream=handbook}":   1.5,
		})
	})
}

func TestOutboxIsCounted(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamOutbox, nil)

	for _, events := range []int{3, -1, 4} {
		observer.Relayed(events)
	}
	observer.Backlog(ports.Backlog{Events: 90, Failing: 8})
	observer.Backlog(ports.Backlog{Events: 12, Failing: 2})

	wantSamples(t, registry, samples{
		"pinsync_outbox_published_total": 7,
		"pinsync_outbox_backlog_events":  12,
		"pinsync_outbox_failing_events":  2,
	})
}

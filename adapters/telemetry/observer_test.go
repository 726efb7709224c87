package telemetry_test

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/internal/version"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestStartedExposesOnlyItsStreamAtZero(t *testing.T) {
	tests := []struct {
		stream string
		kinds  []string
		zeros  []string
	}{
		{ports.StreamHandbook, []string{"city"}, []string{
			"chessboard_handbook_sync_lag_seconds{kind=city}",
			"chessboard_handbook_sync_stale_events_total",
			"chessboard_handbook_sync_dlq_total",
			"chessboard_handbook_sync_contract_mismatch_total",
			"chessboard_handbook_name_refresh_projects_total",
		}},
		{ports.StreamDeveloper, []string{"developer"}, []string{
			"dev_stats_dim_developer_upserted_total",
			"dev_stats_dim_ingest_lag_seconds{dimension=developer}",
			"dev_stats_dim_ingest_batch_size_count{dimension=developer}",
			"dev_stats_dim_ingest_batch_size_sum{dimension=developer}",
			"chessboard_sync_unknown_enum_total{dimension=developer}",
			"pinsync_dimension_dlq_total{stream=developer}",
			"pinsync_dimension_contract_mismatch_total{stream=developer}",
		}},
		{ports.StreamOutbox, nil, []string{
			"pinsync_outbox_published_total",
			"pinsync_outbox_backlog_events",
			"pinsync_outbox_failing_events",
			"pinsync_outbox_age_seconds",
		}},
	}
	for _, test := range tests {
		t.Run(test.stream, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				observer, registry := newObserver(t)
				observer.Started(test.stream, test.kinds)

				stream := "stream=" + test.stream + "}"
				want := samples{
					"pinsync_stream_start_time_seconds{" + stream: float64(time.Now().Unix()),
					"pinsync_retries_total{" + stream:             0,
					"pinsync_stream_refused{" + stream:            0,
				}
				want["pinsync_build_info{version="+version.Pinsync()+"}"] = 1
				for _, kind := range test.kinds {
					want["pinsync_event_to_store_seconds_count{"+stream] = 0
					want["pinsync_event_to_store_seconds_sum{"+stream] = 0
					want["pinsync_lost_events_total{"+stream] = 0
					want["pinsync_repaired_rows_total{"+stream] = 0
					want["pinsync_late_events{kind="+kind+","+stream] = 0
					for _, finding := range []string{"lost", "outranked"} {
						want["pinsync_finding_seen_timestamp_seconds{finding="+finding+","+stream] = 0
					}
					for _, anomaly := range []string{"outranked", "foreign-member"} {
						want["pinsync_anomalies_total{anomaly="+anomaly+","+stream] = 0
					}
					for _, outcome := range []string{"applied", "duplicate", "stale", "tombstone", "dead"} {
						want["pinsync_events_total{kind="+kind+",outcome="+outcome+","+stream] = 0
					}
				}
				for _, series := range test.zeros {
					want[series] = 0
				}
				if diff := cmp.Diff(want, scrape(t, registry)); diff != "" {
					t.Errorf("samples (-want +got):\n%s", diff)
				}
			})
		})
	}
}

func TestStartingAgainChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observer, registry := newObserver(t)
		observer.Started(ports.StreamHandbook, []string{"city"})
		observer.Retrying(ports.StreamHandbook)
		observer.Lag(ports.StreamHandbook, "city", ports.LagReport{Oldest: time.Now(), Late: 3})
		time.Sleep(time.Minute) // on the bubble's clock
		before := scrape(t, registry)

		observer.Started(ports.StreamHandbook, []string{"city"})

		wantSamples(t, registry, before)
	})
}

func TestReachableKeepsTheLastCheck(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamOutbox, nil)
	for _, storeUp := range []bool{true, false} {
		observer.Reachable(ports.StreamOutbox, ports.DependencyStore, storeUp)
		observer.Reachable(ports.StreamOutbox, ports.DependencyBroker, !storeUp)
	}
	wantSamples(t, registry, samples{
		"pinsync_dependency_up{dependency=store,stream=outbox}":  0,
		"pinsync_dependency_up{dependency=broker,stream=outbox}": 1,
	})
}

func TestSecondObserverOnARegistryIsRefused(t *testing.T) {
	first, registry := newObserver(t)
	first.Started(ports.StreamOutbox, nil)
	first.Relayed(2)

	_, err := telemetry.NewObserver(telemetry.Config{Registerer: registry})

	if !errors.As(err, new(prometheus.AlreadyRegisteredError)) {
		t.Errorf("NewObserver() = %v, want an AlreadyRegisteredError", err)
	}
	wantSamples(t, registry, samples{"pinsync_outbox_published_total": 2})
}

func TestReportsRaceWithScrapes(t *testing.T) {
	observer, registry := newObserver(t)
	var reporters sync.WaitGroup
	for range 4 {
		reporters.Go(func() {
			observer.Started("layout", []string{"layout"})
			for range 100 {
				observer.Lag("layout", "layout", ports.LagReport{Oldest: time.Now()})
				observer.Retrying("layout")
				observer.Stored(ports.BatchReport{Stream: "layout", Rows: 1, Kinds: map[string]ports.KindReport{
					"layout": {Tally: event.Tally{Applied: 2}},
				}})
			}
		})
	}
	for range 10 {
		scrape(t, registry)
	}
	reporters.Wait()

	wantSamples(t, registry, samples{
		"pinsync_retries_total{stream=layout}":                            400,
		"dev_stats_dim_layout_upserted_total":                             400,
		"pinsync_events_total{kind=layout,outcome=applied,stream=layout}": 800,
	})
}

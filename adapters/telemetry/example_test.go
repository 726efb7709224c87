package telemetry_test

import (
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func ExampleNewObserver() {
	registry := prometheus.NewRegistry()
	observer, err := telemetry.NewObserver(telemetry.Config{Registerer: registry})
	if err != nil {
		fmt.Println(err)
		return
	}

	// A host hands the observer to its streams, which make these calls.
	observer.Started(ports.StreamHandbook, []string{"city"})
	observer.Stored(ports.BatchReport{
		Stream:   ports.StreamHandbook,
		Kinds:    map[string]ports.KindReport{"city": {Tally: event.Tally{Applied: 1, Stale: 2}}},
		Projects: 40,
	})

	families, err := registry.Gather()
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, family := range families {
		if name := family.GetName(); strings.HasPrefix(name, "chessboard_") && strings.HasSuffix(name, "_total") {
			fmt.Println(name, family.GetMetric()[0].GetCounter().GetValue())
		}
	}
	// Output:
	// chessboard_handbook_name_refresh_projects_total 40
	// chessboard_handbook_sync_contract_mismatch_total 0
	// chessboard_handbook_sync_dlq_total 0
	// chessboard_handbook_sync_stale_events_total 2
}

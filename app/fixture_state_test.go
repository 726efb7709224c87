package app_test

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

// names are the names of rows by their id.
type names map[int64]string

func (w *world) records(kind handbook.Kind) (all []handbook.Record) {
	w.must(w.store.Scan(w.Context(), kind, func(page []handbook.Record) error {
		all = append(all, page...)
		return nil
	}))
	return all
}

func (w *world) cityNames() names {
	found := names{}
	for _, record := range w.records(handbook.City) {
		found[record.ID] = record.Name
	}
	return found
}

// developerNames covers the ids that fit in one digit.
func (w *world) developerNames() names {
	found := names{}
	w.must(w.table.Scan(w.Context(), dimension.Shard{}, func(page []dimension.Developer) error {
		for _, row := range page {
			found[int64(row.ID[15])] = row.Name
		}
		return nil
	}))
	return found
}

// edit changes the store behind the streams' backs.
func (w *world) edit(fn func(context.Context, ports.Tx) error) {
	w.Helper()
	w.must(w.store.Atomically(w.Context(), fn))
}

// addProject stores a project in region 16, unchecked and with no event.
func (w *world) addProject(id int, cityID int64, cityName string) {
	w.edit(func(ctx context.Context, tx ports.Tx) error {
		_, _, err := tx.PutProject(ctx, project.Project{
			ID: guid(id), DeveloperID: guid(1), Name: "Riverside", RegionName: "Tatarstan", CityName: cityName,
			References: handbook.References{CountryID: 1, RegionID: 16, CityID: cityID},
		})
		return err
	})
}

// shown returns a project as "region, city vN".
func (w *world) shown(id int) string {
	p := w.project(id)
	return fmt.Sprintf("%s, %s v%d", p.RegionName, p.CityName, p.Version)
}

func (w *world) project(id int) project.Project {
	var found project.Project
	w.must(w.store.View(w.Context(), func(ctx context.Context, tx ports.Tx) (err error) {
		found, err = tx.GetProject(ctx, guid(id))
		return err
	}))
	return found
}

// outbox returns the waiting events and leaves them there.
func (w *world) outbox() (events []ports.Waiting) {
	_, err := w.store.Dispatch(w.Context(), 1000, func(_ context.Context, waiting []ports.Waiting) ports.Dispatched {
		events = waiting
		return ports.Dispatched{}
	})
	w.must(err)
	return events
}

// committed sums the offsets of the topic's default group.
func (w *world) committed(topic string) (sum int) {
	group := handbookGroup
	if topic == developers {
		group = developerGroup
	}
	positions, err := w.broker.Committed(w.Context(), group, topic)
	w.must(err)
	for _, offset := range positions {
		sum += int(offset)
	}
	return sum
}

// letters returns what a dead-letter topic holds, each as "offset CODE".
func (w *world) letters(topic string) (all []string) {
	for _, m := range w.broker.Messages(topic) {
		all = append(all, fmt.Sprintf("%s %s", m.Header("x-original-offset"), m.Header("x-dlq-error-code")))
	}
	return all
}

// tally sums the outcomes that the observer was told of.
func (w *world) tally() (sum event.Tally) {
	for _, call := range w.observer.StoredCalls() {
		for _, kind := range call.Report.Kinds {
			sum.Applied += kind.Applied
			sum.Duplicate += kind.Duplicate
			sum.Stale += kind.Stale
			sum.Tombstones += kind.Tombstones
			sum.Dead += kind.Dead
		}
	}
	return sum
}

// reachable returns what the observer was last told of a dependency.
func (w *world) reachable(dependency string) (up bool) {
	for _, call := range w.observer.ReachableCalls() {
		if call.Dependency == dependency {
			up = call.Up
		}
	}
	return up
}

func newObserver() *portmock.ObserverMock {
	return &portmock.ObserverMock{
		StartedFunc:   func(string, []string) {},
		StoredFunc:    func(ports.BatchReport) {},
		RetryingFunc:  func(string) {},
		LagFunc:       func(string, string, ports.LagReport) {},
		RefusedFunc:   func(string, bool) {},
		LettersFunc:   func(string, int64, bool) {},
		AuditsFunc:    func(string, time.Duration) {},
		ReachableFunc: func(string, string, bool) {},
		LostFunc:      func(string, int64) {},
		AnomalyFunc:   func(string, event.Anomaly, int) {},
		VerifiedFunc:  func(string, audit.Verdict) {},
		RepairedFunc:  func(string, int64) {},
		RelayedFunc:   func(int) {},
		BacklogFunc:   func(ports.Backlog) {},
		SpanFunc: func(ctx context.Context, _, _ string, _ []event.Trace) (context.Context, func(error)) {
			return ctx, func(error) {}
		},
	}
}

package app_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func TestARenameReachesItsProjectsUnderItsTrace(t *testing.T) {
	const parent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.addProject(2, 7, "Qazan")
		w.addProject(3, 8, "Bugulma")
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1, "traceparent", parent, "CorrelationId", "c"))

		w.equal("projects", []string{w.shown(1), w.shown(2), w.shown(3)},
			[]string{"Tatarstan, Qazan v2", "Tatarstan, Qazan v1", "Tatarstan, Bugulma v1"})
		w.equal("author", w.project(1).UpdatedBy, "system:handbook-sync")
		w.equal("events", len(w.outbox()), 1)
		w.equal("trace", w.outbox()[0].Trace, event.Trace{Parent: parent, CorrelationID: "c"})
	})
}

func TestANewRecordRefreshesProjectsButArchivingDoesNot(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Outdated")
		w.addProject(2, 8, "Outdated")
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(message(cities, `{"Id":7,"Name":"Kazan","ReplicaVersion":1,"IsArchived":true}`), city(8, "Bugulma", 1))
		w.equal("projects", []string{w.shown(1), w.shown(2)}, []string{"Tatarstan, Outdated v1", "Tatarstan, Bugulma v2"})
	})
}

func TestAProjectGainsOneVersionPerBatch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "A", 1), city(7, "B", 2), region(16, "R", 1))
		w.equal("project", w.shown(1), "R, B v2")

		w.send(city(7, "C", 3), city(7, "B", 4))
		w.equal("project after a rename and its undoing", w.shown(1), "R, B v2")
		w.equal("events", len(w.outbox()), 1)
	})
}

func TestRecordMarkProjectsAndEventsCommitTogether(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onRefresh.failFirst(1, errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1, "MessageId", "a"))
		w.equal("cities", w.cityNames(), names{7: "Kazan"})

		w.pass(time.Second)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}

func TestAConflictingProjectIsReadAgainUntilTheRefreshWins(t *testing.T) {
	for conflicts := range int64(8) {
		inWorld(t, func(w *world) {
			w.addProject(1, 7, "Kazan")
			w.addProject(2, 7, "Kazan")
			var edits atomic.Int64
			w.onRefresh.set(func(r project.Refresh) error { return when(r.ID == guid(1) && edits.Add(1) <= conflicts, errEdited) })
			w.run(w.handbook(app.HandbookConfig{}))
			w.send(city(7, "Qazan", 1))
			w.pass(4 * time.Second)
			w.equal("projects", []string{w.shown(1), w.shown(2)}, []string{"Tatarstan, Qazan v2", "Tatarstan, Qazan v2"})
			w.equal("events", len(w.outbox()), 2)
			w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
		})
	}
}

func TestARefreshIsTriedThreeTimesAtOnceAndFiveWithBackoff(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onRefresh.fail(errEdited)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1))
		w.equal("time for another transaction to start meanwhile", timed(func() { w.addProject(2, 8, "Bugulma") }), time.Duration(0))
		w.pass(time.Minute)
		w.equal("waits", w.onRefresh.gaps(), []float64{0, 0, 0.1, 0.2, 0.4, 0.8, 1.6})
		w.equal("letters", w.letters(handbookLetters), []string{"0 REFRESH_CONFLICT"})
	})
}

func TestARefreshConflictDeadLettersThatEventAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.addProject(2, 8, "Bugulma")
		w.onRefresh.set(func(r project.Refresh) error { return when(r.ID == guid(1), errEdited) })
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(8, "Bogelma", 1), city(7, "Qazan", 1), city(9, "Arsk", 1))
		w.pass(time.Minute)
		w.equal("letters", w.letters(handbookLetters), []string{"1 REFRESH_CONFLICT"})
		w.equal("cities", w.cityNames(), names{7: "Kazan", 8: "Bogelma", 9: "Arsk"})
		w.equal("projects", []string{w.shown(1), w.shown(2)}, []string{"Tatarstan, Kazan v1", "Tatarstan, Bogelma v2"})
		w.equal("offset", w.committed(cities), 3)
	})
}

func TestALaterSnapshotWithTheConflictingNameGetsItsOwnAttempts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onRefresh.failFirst(8, errEdited)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1), city(7, "Qazan", 2))
		w.pass(time.Minute)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1, Dead: 1})
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}

func TestANameThatTheProjectTableRefusesDeadLettersItsEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onRefresh.set(func(r project.Refresh) error { return when(r.CityName == "Bad", errRefused) })
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Bad", 1), region(16, "R", 1))
		w.equal("letters", w.letters(handbookLetters), []string{"0 STORE_REFUSED"})
		w.equal("project", w.shown(1), "R, Kazan v2")
	})
}

func TestAnEarlierNameGetsItsTurnWhenProjectsRefuseTheLast(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onRefresh.set(func(r project.Refresh) error { return when(r.CityName == "Bad", errRefused) })
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 1), city(7, "Bad", 2), city(7, "Bad", 3))
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1, Dead: 2})
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}

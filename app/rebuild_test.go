package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func TestRebuildRepairsDriftDespiteTheInboxAndNeverLowersAVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Omsk", 1, "MessageId", "a"), city(2, "Old", 1), city(3, "Tver", 1), city(4, "Ufa", 1))
		w.putCity(1, "Damaged", 1)
		w.putCity(3, "Newer", 2)
		w.skip(city(2, "Perm", 2), city(5, "Kirov", 1))

		report, _ := w.audit(stream.Rebuild)
		w.equal("rows repaired", report.RepairedRows, int64(3))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 2: "Perm", 3: "Newer", 4: "Ufa", 5: "Kirov"})
		_, found := w.audit(stream.Verify)
		w.equal("findings afterwards", found, findings{audit.Ahead: {"city 3"}})
	})
}

func TestRebuildWritesNoLetterAndNoPosition(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced()
		w.refuseBad()
		w.send(city(1, "Omsk", 1), city(2, " ", 1), city(3, "Bad", 1))
		report, _ := w.audit(stream.Rebuild)
		w.equal("cities", w.cityNames(), names{1: "Omsk"})
		w.equal("unrepaired", report.Unrepaired, audit.Found{Count: 1, Examples: []string{"city 3: " + errRefused.Reason}})
		w.equal("letters", w.letters(handbookLetters), []string{})

		positions, err := w.store.Positions(w.Context(), handbookGroup)
		w.must(err)
		w.equal("positions", positions, event.Positions{})
	})
}

func TestRebuildKeepsWhatTheStreamStoresMeanwhile(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Omsk", 1))
		w.putCity(1, "Damaged", 1)
		w.run(stream)
		var sent bool
		_, err := stream.Rebuild(w.Context(), func(_, total int64) {
			if secondReading := total > 1; secondReading && !sent {
				sent = true
				w.send(city(1, "Newer", 2))
			}
		})
		w.must(err)
		w.equal("cities", w.cityNames(), names{1: "Newer"})
	})
}

func TestRebuildGivesProjectsTheRepairedName(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Omsk", 1), city(2, "Perm", 1))
		w.putCity(1, "Damaged", 1)
		w.addProject(1, 1, "Omsk")
		w.addProject(2, 1, "Damaged")
		w.addProject(3, 2, "Outdated")

		report, _ := w.audit(stream.Rebuild)
		w.equal("projects refreshed", report.RefreshedProjects, int64(2))
		w.equal("projects", []string{w.shown(1), w.shown(2), w.shown(3)},
			[]string{"Tatarstan, Omsk v1", "Tatarstan, Omsk v2", "Tatarstan, Perm v2"})
		w.equal("events", len(w.outbox()), 2)
	})
}

func TestRebuildOutlastsEditsAndReportsProjectsThatRefuseTheirName(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Omsk", 1), city(2, "Perm", 1))
		w.addProject(1, 1, "Outdated")
		w.addProject(2, 2, "Outdated")
		edits := 4
		w.onRefresh.set(func(r project.Refresh) error {
			if r.CityID == 1 {
				return errRefused
			}
			edits--
			return when(edits >= 0, errEdited)
		})
		report, _ := w.audit(stream.Rebuild)
		w.equal("unrepaired", report.Unrepaired.Examples, []string{"the projects of city 1: " + errRefused.Reason})
		w.equal("project", w.shown(2), "Tatarstan, Perm v2")
	})
}

func TestRebuildFillsAndMendsADimension(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(developer(1, "Old", 1), developer(1, "A", 2), developer(2, "B", 1))
		w.run(w.dimension(app.DimensionConfig{}))()

		positions, err := w.table.Positions(w.Context(), developerGroup)
		w.must(err)
		w.table = memory.NewDimension[dimension.Developer]()
		w.must(w.table.SavePositions(w.Context(), developerGroup, positions))
		w.must(w.table.Insert(w.Context(), []dimension.Developer{{ID: guid(2), Name: "Damaged", SourceVersion: 1, UpsertedAt: time.Unix(1, 0)}}))
		stream := w.dimension(app.DimensionConfig{})
		_, found := w.audit(stream.Verify)
		w.equal("findings", found, findings{
			audit.Missing: {"developer " + guid(1).String()}, audit.Different: {"developer " + guid(2).String()},
		})

		w.audit(stream.Rebuild)
		w.equal("developers", w.developerNames(), names{1: "A", 2: "B"})
		report, _ := w.audit(stream.Rebuild)
		w.equal("a second rebuild", report, app.Report{Events: 3, Rows: 2})
	})
}

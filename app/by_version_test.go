package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestTrustLogNamesTheRowsThatATableByVersionCannotLower(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(9)
		table.goByVersion(w)
		stream := table.stream(w, app.DimensionConfig{BatchSize: 1, VerifyEvery: -1})
		w.send(developer(1, "Poisoned", 999), developer(1, "Right", 2))
		w.run(stream)()
		_, found := w.audit(stream.Verify)
		w.equal("findings", found, findings{audit.Blocked: {"developer " + guid(1).String()}})

		for _, dryRun := range []bool{true, false} {
			report, err := stream.RebuildWith(w.Context(), app.RebuildOptions{TrustLog: true, DryRun: dryRun})
			w.must(err)
			w.equal("repaired and unrepaired", []int64{report.RepairedRows, report.Unrepaired.Count}, []int64{0, 1})
			w.contains("the cure", fmt.Sprint(report.Unrepaired.Examples), "DELETE the entity's rows")
		}
		w.table.Truncate()
		w.audit(stream.Rebuild)
		w.equal("rows", w.developerNames(), names{1: "Right"})
	})
}

func TestAReplayGoesByVersionAndKeepsARowOfItsOwnVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(9)
		table.goByVersion(w)
		stream := table.stream(w, app.DimensionConfig{BatchSize: 1, VerifyEvery: -1})
		w.table.Refuse(func(d dimension.Developer) *event.Defect {
			if d.Name == "Letter" {
				return event.Defectf(event.CodeStoreRefused, "not yet")
			}
			return nil
		})
		for id := 1; id <= 3; id++ { // The letter's version is lower, the same and higher.
			w.send(sentAt(developer(id, "Letter", int64(id)), int64(30-10*id)), sentAt(developer(id, "Row", 2), 5))
		}
		w.run(stream)()
		w.table.Refuse(func(dimension.Developer) *event.Defect { return nil })
		_, err := stream.Replay(w.Context(), app.ReplayOptions{})
		w.must(err)
		w.equal("rows", table.merged, names{1: "Row", 2: "Row", 3: "Letter"})
		w.equal("the replayed row's time", table.stamps[3].UpsertedAt, time.Unix(0, 0))
		report, _ := w.audit(stream.Verify)
		w.equal("drift", report.Drift(), int64(0))
	})
}

func TestOnlyTheRepairOfAScatteredRowIsStoredATickLater(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(0)
		table.schema.Scattered = true
		w.send(sentAt(developer(1, "Right", 1), 10), sentAt(developer(2, "Right", 1), 10))
		for id := 1; id <= 2; id++ {
			w.must(table.Insert(w.Context(), []dimension.Developer{{ID: guid(id), Name: "Damaged", SourceVersion: 1, UpsertedAt: time.Unix(10, 0)}}))
		}
		w.onInsert.set(func([]dimension.Developer) error { // A consumer stores a newer event meanwhile.
			w.onInsert.heal()
			w.send(sentAt(developer(2, "New", 2), 20))
			return table.Insert(w.Context(), []dimension.Developer{{ID: guid(2), Name: "New", SourceVersion: 2, UpsertedAt: time.Unix(20, 0)}})
		})
		w.audit(table.stream(w, app.DimensionConfig{}).Rebuild)
		w.equal("rows", table.merged, names{1: "Right", 2: "New"})
		w.equal("times", []int64{table.stamps[1].UpsertedAt.Unix(), table.stamps[2].UpsertedAt.Unix()}, []int64{11, 20})
	})
}

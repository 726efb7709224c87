package app_test

import (
	"context"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

type findings map[audit.Finding][]string

// synced returns a stopped stream that has stored messages, in a replica that
// holds nothing else.
func (w *world) synced(messages ...event.Message) *app.Stream[handbook.Record] {
	w.store = memory.NewStore(memory.NewProjects(jsoncodec.EncodeProject).In)
	return w.withLetters(messages...)
}

// putCity writes a row by hand.
func (w *world) putCity(id int64, name string, version int64) {
	_, exists := w.cityNames()[id]
	w.edit(func(ctx context.Context, tx ports.Tx) error {
		records := []handbook.Record{{Kind: handbook.City, ID: id, Name: name, Version: version}}
		if exists {
			return tx.Write(ctx, nil, records, handbook.NotOlder)
		}
		return tx.Write(ctx, records, nil, handbook.Newer)
	})
}

// skip publishes cities and moves the stored position past them, as if their rows were lost.
func (w *world) skip(messages ...event.Message) {
	w.send(messages...)
	w.restore(int64(len(w.broker.Messages(cities))))
}

// audit runs Verify or Rebuild.
func (w *world) audit(command func(context.Context, app.Progress) (app.Report, error)) (app.Report, findings) {
	w.Helper()
	report, err := command(w.Context(), nil)
	w.must(err)
	found := findings{}
	for finding, cases := range report.Findings {
		found[finding] = cases.Examples
	}
	return report, found
}

func TestVerifyReportsEachFindingAndChangesNothing(t *testing.T) {
	orphan := message(cities, `{"Id":2,"Name":"Perm","ReplicaVersion":1,"RegionId":9}`)
	for _, test := range []struct {
		finding audit.Finding
		cause   func(w *world)
		example string
		drift   int64
	}{
		{audit.Missing, func(w *world) { w.skip(city(2, "Perm", 1)) }, "city 2", 1},
		{audit.Older, func(w *world) { w.skip(city(1, "Omsk", 6)) }, "city 1", 1},
		{audit.Different, func(w *world) { w.putCity(1, "Omsq", 5) }, "city 1", 1},
		{audit.ProjectName, func(w *world) { w.addProject(1, 1, "Omsq") }, "project " + guid(1).String() + " in city 1", 1},
		{audit.Pending, func(w *world) { w.send(city(1, "Omsk", 6)) }, cities + ":0:1", 0},
		{audit.DeadLettered, func(w *world) { w.withLetters(city(1, "Bad", 6)) }, cities + ":0:1", 0},
		{audit.Unresolved, func(w *world) { w.withLetters(orphan) }, "city 2 refers to region 9", 0},
		{audit.Unresolved, func(w *world) { w.addProject(1, 9, "Arsk") }, "project " + guid(1).String() + " refers to city 9", 0},
		{audit.Ahead, func(w *world) { w.putCity(1, "Omsk", 6) }, "city 1", 0},
		{audit.Expired, func(w *world) { w.putCity(2, "Perm", 1) }, "city 2", 0},
	} {
		t.Run(string(test.finding), func(t *testing.T) {
			inWorld(t, func(w *world) {
				stream := w.synced(region(16, "Tatarstan", 1), city(1, "Omsk", 5))
				test.cause(w)
				transactions := len(w.onCommit.calls())
				report, found := w.audit(stream.Verify)
				w.equal("findings", found, findings{test.finding: {test.example}})
				w.equal("drift", report.Drift(), test.drift)
				w.equal("transactions", len(w.onCommit.calls()), transactions)
			})
		})
	}
}

func TestVerifyExpectsTheFirstEventOfTheHighestVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "A", 1), city(1, "B", 3), city(1, "C", 3), city(1, "A", 1), event.Message{Topic: cities})
		report, _ := w.audit(stream.Verify)
		w.equal("report", report, app.Report{Events: 5, Rows: 1})
	})
}

func TestARowStoredWhileVerifyRunsIsNotDrift(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "A", 1))
		w.run(stream)
		meanwhile := sync.OnceFunc(func() { w.send(city(1, "B", 2), city(2, "C", 1)) })
		report, err := stream.Verify(w.Context(), func(int64, int64) { meanwhile() })
		w.must(err)
		w.equal("rows and drift", []int64{report.Rows, report.Drift()}, []int64{2, 0})
	})
}

func TestAReplayedLetterIsExpectedButADiscardedOneIsNot(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Bad", 1), city(2, "Bad", 1))
		w.replay(stream, app.ReplayOptions{Filter: app.LetterFilter{Key: "1"}})
		_, err := stream.Discard(w.Context(), app.LetterFilter{All: true})
		w.must(err)
		w.putCity(1, "Damaged", 1)
		_, found := w.audit(stream.Verify)
		w.equal("findings", found, findings{audit.Different: {"city 1"}, audit.DeadLettered: {cities + ":0:1"}})
	})
}

func TestVerifyCountsEveryCaseAndNamesTwenty(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced()
		for id := range int64(25) {
			w.skip(city(id+1, "Omsk", 1))
		}
		var progress [2]int64
		report, err := stream.Verify(w.Context(), func(done, total int64) { progress = [2]int64{done, total} })
		w.must(err)
		w.equal("drift", report.Drift(), int64(25))
		w.equal("examples", len(report.Findings[audit.Missing].Examples), 20)
		w.equal("progress", progress, [2]int64{25, 25})
	})
}

func TestVerifyFailsWhenItCannotLook(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := w.handbook(app.HandbookConfig{CitiesTopic: "absent"}).Verify(w.Context(), nil)
		w.equal("error without a topic", err, ports.ErrNoTopic)
		w.onPositions.fail(errDown)
		_, err = w.handbook(app.HandbookConfig{}).Verify(w.Context(), nil)
		w.equal("error without the store", err, errDown)
	})
}

func TestAZeroReferenceThatTheFirstReleaseStoredIsFoundAndMended(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced()
		w.skip(message(cities, `{"Id":1,"Name":"Omsk","ReplicaVersion":1,"RegionId":"0"}`))
		w.edit(func(ctx context.Context, tx ports.Tx) error {
			return tx.Write(ctx, []handbook.Record{{Kind: handbook.City, ID: 1, Name: "Omsk", Version: 1, RegionID: new(int64)}}, nil, handbook.Newer)
		})
		_, found := w.audit(stream.Rebuild)
		w.equal("different", found[audit.Different], []string{"city 1"})
		w.equal("cities", w.records(handbook.City), []handbook.Record{{Kind: handbook.City, ID: 1, Name: "Omsk", Version: 1}})
	})
}

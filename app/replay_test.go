package app_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// withLetters consumes messages while the store refuses the name Bad, then stops
// the stream and lifts the constraint.
func (w *world) withLetters(messages ...event.Message) *app.Stream[handbook.Record] {
	stream := w.handbook(app.HandbookConfig{BatchSize: 2})
	w.refuseBad()
	stop := w.run(stream)
	for _, m := range messages {
		w.send(m)
	}
	stop()
	w.acceptAll()
	return stream
}

type replayer interface {
	Replay(context.Context, app.ReplayOptions) (app.ReplayReport, error)
}

func (w *world) replay(stream replayer, opts app.ReplayOptions) app.ReplayReport {
	report, err := stream.Replay(w.Context(), opts)
	w.must(err)
	return report
}

func TestReplayGoesThroughTheHandlerAndWritesToNoTopic(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		stream := w.withLetters(
			city(7, "Bad", 1),
			city(2, "Bad", 1), city(2, "Perm", 2),
			city(3, "Bad", 1, "MessageId", "a"), city(3, "Tver", 1, "MessageId", "a"),
			city(4, " ", 1),
		)
		published := len(w.onPublish.calls())
		w.equal("report", w.replay(stream, app.ReplayOptions{}), app.ReplayReport{
			Tally: event.Tally{Applied: 1, Stale: 1, Duplicate: 1, Dead: 1}, Resolved: 3,
			StillDead: []string{cities + ":0:5: INVALID_FIELD: Name is blank"},
		})
		w.equal("cities", w.cityNames(), names{2: "Perm", 3: "Tver", 7: "Bad"})
		w.equal("project", w.shown(1), "Tatarstan, Bad v2")
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"4"})
		w.equal("messages published", len(w.onPublish.calls()), published)
	})
}

func TestADryRunChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		stream := w.withLetters(city(7, "Bad", 1, "MessageId", "a"))
		w.equal("report", w.replay(stream, app.ReplayOptions{DryRun: true}), app.ReplayReport{Tally: event.Tally{Applied: 1}})
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
		w.equal("events", len(w.outbox()), 0)
		w.equal("the real run", w.replay(stream, app.ReplayOptions{}), app.ReplayReport{Tally: event.Tally{Applied: 1}, Resolved: 1})
	})
}

func TestWhatTheStoreStillRefusesStaysListedWithNoSecondLetter(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1))
		w.refuseBad()
		for _, dryRun := range []bool{true, false} {
			w.equal("outcomes", w.replay(stream, app.ReplayOptions{DryRun: dryRun}).Tally, event.Tally{Dead: 1})
		}
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1"})
		w.equal("letters written", len(w.letters(handbookLetters)), 1)
	})
}

func TestAFailedReplayResolvesNothingAndCanBeRunAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1))
		w.onCommit.failFirst(1, errDown)
		w.onRecord.failFirst(1, errDown)
		for _, step := range []string{"store", "ledger"} {
			_, err := stream.Replay(w.Context(), app.ReplayOptions{})
			w.equal("error of the "+step, err, errDown)
			w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1"})
		}
		w.equal("report", w.replay(stream, app.ReplayOptions{}), app.ReplayReport{Tally: event.Tally{Stale: 1}, Resolved: 1})
	})
}

func TestACorrectedEventResolvesTheLetterThatItNames(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, " ", 1), city(2, " ", 1))
		report, err := stream.ReplayCorrected(w.Context(), []event.Message{
			city(1, "Omsk", 1, "x-source-topic", cities, "x-original-partition", "0", "x-original-offset", "0"),
			city(3, "Tver", 1), // names no letter
		}, app.ReplayOptions{})
		w.must(err)
		w.equal("report", report, app.ReplayReport{Tally: event.Tally{Applied: 2}, Resolved: 1})
		w.equal("cities", w.cityNames(), names{1: "Omsk", 3: "Tver", 7: "Kazan"})
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"2"})
	})
}

func TestATruncatedLetterIsNotReplayedEvenIfItDecodes(t *testing.T) {
	inWorld(t, func(w *world) {
		padded := city(1, "Bad", 1)
		padded.Value = append(padded.Value, bytes.Repeat([]byte(" "), 1<<20-padded.Size())...)
		report := w.replay(w.withLetters(padded), app.ReplayOptions{})
		w.equal("outcomes", report.Tally, event.Tally{Dead: 1})
		w.contains("reason", fmt.Sprint(report.StillDead), "cut to fit")
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1"})
	})
}

func TestADimensionsReplayTellsStaleFromApplied(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{BatchSize: 1})
		w.refuseBad()
		w.send(developer(1, "Bad", 1), developer(2, "Bad", 1), developer(2, "B", 2))
		w.run(stream)
		w.acceptAll()

		outcomes := event.Tally{Applied: 1, Stale: 1}
		w.equal("dry run", w.replay(stream, app.ReplayOptions{DryRun: true}), app.ReplayReport{Tally: outcomes})
		w.equal("developers after it", w.developerNames(), names{2: "B"})
		w.equal("report", w.replay(stream, app.ReplayOptions{}), app.ReplayReport{Tally: outcomes, Resolved: 2})
		w.equal("developers", w.developerNames(), names{1: "Bad", 2: "B"})
	})
}

func TestAReplayLongAfterwardsUsesTheOriginalTimestamp(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{BatchSize: 1})
		w.send(developer(1, "From the future", time.Now().Add(48*time.Hour).Unix()))
		w.run(stream)()
		w.pass(72 * time.Hour)
		w.equal("outcomes", w.replay(stream, app.ReplayOptions{}).Tally, event.Tally{Dead: 1})
	})
}

package app_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

var quiet = slog.New(slog.DiscardHandler)

type left = map[audit.Finding]int64

// audits counts the verdicts that have been reported, however often.
func (w *world) audits() int {
	times := map[time.Time]bool{}
	for _, call := range w.observer.VerifiedCalls() {
		times[call.Verdict.At] = true
	}
	return len(times)
}

func (w *world) verdict() audit.Verdict {
	calls := w.observer.VerifiedCalls()
	if len(calls) == 0 {
		w.Fatal("there has been no audit")
	}
	return calls[len(calls)-1].Verdict
}

func (w *world) repaired() (rows int64) {
	for _, call := range w.observer.RepairedCalls() {
		rows += call.Rows
	}
	return rows
}

func (w *world) rebuild(stream interface {
	RebuildWith(context.Context, app.RebuildOptions) (app.Report, error)
}, opts app.RebuildOptions) {
	w.Helper()
	_, err := stream.RebuildWith(w.Context(), opts)
	w.must(err)
}

// slowly checks rarely, so that days pass quickly.
var slowly = app.HandbookConfig{CheckEvery: 10 * time.Minute}

func TestRestartsNeitherStarveNorRepeatTheDailyAudit(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 25 {
			stop := w.run(w.handbook(slowly))
			w.pass(time.Hour)
			stop()
		}
		w.equal("audits", w.audits(), 2)
		w.equal("verdicts reported", len(w.observer.VerifiedCalls()) >= 25, true)
	})
}

func TestTheAuditRepairsWhatHasOneAnswerAndLeavesTheRest(t *testing.T) {
	inWorld(t, func(w *world) {
		w.synced(region(16, "Tatarstan", 1), city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1), city(4, "Poisoned", 99), city(4, "Ufa", 2))
		w.putCity(1, "Damaged", 1)
		w.putCity(2, "By hand", 2)
		w.addProject(1, 1, "Omsk")
		w.addProject(2, 2, "Perm")
		w.addProject(3, 3, "Outdated")
		w.run(w.handbook(slowly))
		w.pass(25 * time.Hour)
		w.equal("cities", w.cityNames(), names{1: "Omsk", 2: "By hand", 3: "Tver", 4: "Poisoned"})
		w.equal("projects", []string{w.shown(1), w.shown(2), w.shown(3)}, []string{"Tatarstan, Omsk v1", "Tatarstan, Perm v1", "Tatarstan, Tver v2"})
		w.equal("left", w.verdict().Findings, left{audit.Ahead: 1, audit.Blocked: 1, audit.ProjectName: 1})
		w.equal("repairs", w.repaired(), int64(2))
	})
}

func (w *world) threeDevelopers(cfg app.DimensionConfig) (stop func()) {
	cfg.BatchSize = 1
	stop = w.run(w.dimension(cfg))
	w.pass(time.Minute)
	w.send(developer(1, "A", 1), developer(2, "B", 1), developer(3, "C", 1))
	return stop
}

func TestATruncatedTableIsFilledWithinAMinute(t *testing.T) {
	for name, wait := range map[string]time.Duration{"after a census": time.Minute, "before one": 0} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.threeDevelopers(app.DimensionConfig{})
				w.pass(wait)
				w.table.Truncate()
				w.send(developer(4, "D", 1), developer(5, "E", 1), developer(6, "F", 1))
				w.pass(time.Minute)
				w.equal("developers", w.developerNames(), names{1: "A", 2: "B", 3: "C", 4: "D", 5: "E", 6: "F"})
				w.equal("complete, and repairs", []any{w.verdict().Complete, w.repaired()}, []any{true, int64(3)})
			})
		})
	}
}

func TestAnAuditThatOnlyReportsChangesNoRowAndIsNotRepeated(t *testing.T) {
	inWorld(t, func(w *world) {
		w.threeDevelopers(app.DimensionConfig{ReportOnly: true})
		w.pass(time.Minute)
		w.table.Truncate()
		w.pass(10 * time.Minute)
		w.equal("developers", w.developerNames(), names{})
		w.equal("left, and audits", []any{w.verdict().Findings, w.audits()}, []any{left{audit.Missing: 3}, 2})
	})
}

func TestAnAuditThatIsKilledHalfwayIsStillDue(t *testing.T) {
	inWorld(t, func(w *world) {
		stop := w.threeDevelopers(app.DimensionConfig{})
		w.pass(time.Minute)
		w.table.Truncate()
		w.onInsert.set(func(rows []dimension.Developer) error { return when(rows[0].Name != "A", errDown) })
		w.pass(time.Minute)
		stop()
		w.onInsert.heal()
		w.run(w.dimension(app.DimensionConfig{}))
		w.pass(time.Minute)
		w.equal("developers", w.developerNames(), names{1: "A", 2: "B", 3: "C"})
	})
}

func TestEntitiesThatTheTopicCannotBringBackHaveVanishedUntilThatIsAccepted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.threeDevelopers(app.DimensionConfig{})()
		w.broker.Expire(developers, 0, 2)
		stream := w.dimension(app.DimensionConfig{})
		report, _ := w.audit(stream.Verify)
		w.equal("unchecked rows", []any{report.Trimmed, report.Findings[audit.Expired].Count, report.Complete()}, []any{true, int64(2), true})

		w.table.Truncate()
		w.audit(stream.Rebuild)
		w.send(developer(4, "D", 1), developer(5, "E", 1))
		report, _ = w.audit(stream.Verify)
		w.equal("vanished", []any{report.Findings[audit.Vanished].Count, report.Complete()}, []any{int64(2), false})

		w.rebuild(stream, app.RebuildOptions{AcceptLoss: true})
		w.run(stream)
		w.pass(time.Minute)
		w.equal("complete", w.verdict().Complete, true)
	})
}

func TestAProcessAuditsOneStreamAtATime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.threeDevelopers(app.DimensionConfig{})
		w.pass(time.Minute)
		release := make(chan struct{})
		w.onInsert.set(func([]dimension.Developer) error {
			<-release
			return nil
		})
		w.table.Truncate()
		w.pass(time.Minute)
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(time.Minute)
		w.equal("audits while a repair hangs", w.audits(), 1)
		close(release)
		w.pass(time.Minute)
		w.equal("audits", w.audits(), 3)
	})
}

func TestAnOperatorSettlesAnOutrankedRecordEitherWay(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{BatchSize: 1})
		w.send(developer(1, "High", 5), sentAt(developer(1, "Low", 1), 9))
		w.run(stream)
		w.pass(time.Minute)
		w.equal("left", w.verdict().Findings, left{audit.Outranked: 1})

		for _, step := range []struct {
			trustLog bool
			want     string
		}{{false, "High"}, {true, "Low"}, {false, "Low"}} {
			w.rebuild(stream, app.RebuildOptions{TrustLog: step.trustLog})
			w.pass(time.Minute)
			w.equal("developers, and complete", []any{w.developerNames(), w.verdict().Complete}, []any{names{1: step.want}, true})
		}
	})
}

func TestTrustLogRepairsARowBelowADeadLetter(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Old", 4), city(1, "Bad", 9), city(1, "Restarted", 1))
		w.rebuild(stream, app.RebuildOptions{TrustLog: true})
		w.equal("cities", w.cityNames(), names{1: "Restarted"})
		w.putCity(1, "Anything", 9)
		_, found := w.audit(stream.Verify)
		w.equal("ahead", found[audit.Ahead], []string{"city 1"})
	})
}

func TestALetterThatCannotBeReadIsResolvedByANewerEventOfItsKeyButNotByAResend(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		w.run(stream)
		w.send(city(1, "Omsk", 1), event.Message{Topic: cities, Key: []byte("1"), Value: []byte("{")}, city(1, "Omsk", 1))
		unresolved := func() int {
			w.pass(2 * time.Minute)
			status, err := stream.Status(w.Context())
			w.must(err)
			return status.DeadLetters
		}
		w.equal("letters after a resend", unresolved(), 1)
		w.send(city(1, "Perm", 2))
		w.equal("letters after a newer event", unresolved(), 0)
	})
}

func TestTheLedgerForgetsWhatKafkaNoLongerHas(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Poisoned", 99), city(2, "Bad", 1), city(3, "Poisoned", 99), city(1, "Omsk", 1), city(3, "Tver", 1))
		w.rebuild(stream, app.RebuildOptions{TrustLog: true})
		_, err := stream.Discard(w.Context(), app.LetterFilter{All: true})
		w.must(err)
		kept := func() (offsets []int64) {
			w.pass(25 * time.Hour)
			for _, kind := range []ledger.Kind{ledger.Letter, ledger.Overruled} {
				entries, err := w.store.Entries(w.Context(), handbookGroup, kind)
				w.must(err)
				for _, entry := range entries {
					offsets = append(offsets, entry.Origin.Offset)
				}
			}
			return offsets
		}
		w.broker.Expire(cities, 0, 2)
		w.run(w.handbook(slowly))
		w.equal("entries while the letter is there", kept(), []int64{1, 2})
		w.broker.Expire(handbookLetters, 0, 1)
		w.equal("entries", kept(), []int64{2})
	})
}

func TestStoredEventsThatFailAfterAChangeAreReportedAndGetNoLetter(t *testing.T) {
	inWorld(t, func(w *world) {
		w.threeDevelopers(app.DimensionConfig{})()
		stricter := func(m event.Message) (dimension.Developer, event.Metadata, error) {
			row, meta, _ := jsoncodec.DecodeDeveloper(m)
			return row, meta, event.Defectf(event.CodeMissingField, "FoundedYear is missing")
		}
		stream := app.NewDimensionIngest("developer", w.broker, w.table, stricter, app.DimensionConfig{Observer: w.observer, VerifyEvery: time.Minute})
		w.run(stream)
		w.pass(2 * time.Minute)
		w.equal("letters, and what is left", []any{w.letters(developerLetters), w.verdict().Findings}, []any{[]string{}, left{audit.LetterMissing: 3}})
	})
}

func TestAHigherVersionThatLostToARowFromAnotherTopicOrAReplayWinsWithinMinutes(t *testing.T) {
	fast := sentAt(developer(1, "Bad", 2), 1000)
	for name, store := range map[string]func(*world, *app.Stream[dimension.Developer]){
		"replay": func(w *world, stream *app.Stream[dimension.Developer]) {
			w.refuseBad()
			w.send(fast)
			w.acceptAll()
			w.replay(stream, app.ReplayOptions{})
		},
		"recreated topic": func(w *world, _ *app.Stream[dimension.Developer]) {
			w.send(fast)
			w.broker.DeleteTopic(developers)
			w.broker.CreateTopic(developers, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				stream := w.dimension(app.DimensionConfig{BatchSize: 1})
				w.run(stream)
				w.pass(time.Minute)
				store(w, stream)
				w.send(developer(1, "Hidden", 3))
				w.pass(3 * time.Minute)
				w.equal("developers", w.developerNames(), names{1: "Hidden"})
			})
		})
	}
}

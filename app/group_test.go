package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func (w *world) members(group string) int {
	members, err := w.broker.Members(w.Context(), group)
	w.must(err)
	return len(members)
}

// wantWaiting checks that a running stream stays out of its group for a reason.
func (w *world) wantWaiting(stream *app.Stream[handbook.Record], reason error) {
	w.Helper()
	w.pass(10 * time.Second)
	joins, offset := len(w.onSubscribe.calls()), w.committed(cities)
	w.pass(10 * time.Minute)
	w.equal("refusal", stream.Refusal(), reason)
	w.equal("joins", len(w.onSubscribe.calls()), joins)
	w.equal("offset", w.committed(cities), offset)
}

func TestAnotherProgramsGroupIsJoinedOnlyOnceItIsStoppedAndAdopted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1), city(1, "Omsk", 2))
		leave := w.broker.AddForeignMember(handbookGroup, "rdkafka")
		w.broker.SetOffset(handbookGroup, cities, 0, 1)
		stream := w.handbook(app.HandbookConfig{})
		w.run(stream)
		w.wantWaiting(stream, definition.ErrForeignMember)
		leave()
		w.wantWaiting(stream, definition.ErrForeignOffsets)
		w.must(w.handbook(titled).CheckDefinition(w.Context())) // One that is turned away records nothing.

		leave = w.broker.AddForeignMember(handbookGroup, "rdkafka")
		w.must(stream.AdoptGroup(w.Context()))
		w.wantWaiting(stream, definition.ErrForeignMember)
		w.equal("joins", len(w.onSubscribe.calls()), 0)
		leave()
		w.must(stream.WaitCaughtUp(w.Context()))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 7: "Kazan"})
	})
}

func TestAGroupThatWentBackToAnotherProgramMustBeAdoptedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1))
		w.run(w.handbook(app.HandbookConfig{}))()
		w.send(city(1, "Omsk", 2))
		leave := w.broker.AddForeignMember(handbookGroup, "rdkafka")
		w.broker.SetOffset(handbookGroup, cities, 0, 2)

		stream := w.handbook(app.HandbookConfig{})
		w.run(stream)
		w.wantWaiting(stream, definition.ErrForeignMember)
		leave() // It restarts.
		w.wantWaiting(stream, definition.ErrForeignOffsets)
	})
}

// placed is a store somewhere else on its server.
type placed struct {
	ports.ReplicaStore
	place string
}

func (p placed) Describe(ctx context.Context) (ports.Description, error) {
	description, err := p.ReplicaStore.Describe(ctx)
	description.Place = p.place
	return description, err
}

func TestASecondCopyNeedsItsOwnGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1))
		stopFirst := w.run(w.handbook(app.HandbookConfig{}))
		store := placed{newReplica(), "billing.chessboard"}
		second := app.NewHandbookSync(faultyBroker{w.broker, &w.faults}, store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
		stopSecond := w.run(second)
		w.wantWaiting(second, definition.ErrOtherCopy)
		stopFirst()
		w.wantWaiting(second, definition.ErrOtherCopy)
		stopSecond()

		second = app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{Group: "billing"})
		w.run(second)
		w.must(second.WaitCaughtUp(w.Context()))
	})
}

func TestACopyKeepsItsOwnGroup(t *testing.T) {
	for name, change := range map[string]func(w *world){
		"after an operator's reset": func(w *world) { w.broker.SetOffset(handbookGroup, cities, 0, 1) },
		"in a store made again":     func(w *world) { w.store = newReplica() },
		"in a store of an earlier release, after a reset": func(w *world) {
			positions, err := w.store.Positions(w.Context(), handbookGroup)
			w.must(err)
			w.store = newReplica()
			w.must(w.store.SavePositions(w.Context(), handbookGroup, positions))
			w.broker.SetOffset(handbookGroup, cities, 0, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.send(city(1, "Omsk", 1), city(1, "Omsk", 2))
				w.run(w.handbook(app.HandbookConfig{}))()
				change(w)
				w.send(city(1, "Perm", 3))
				stream := w.handbook(app.HandbookConfig{})
				w.run(stream)
				w.equal("refusal", stream.Refusal(), nil)
				w.equal("cities", w.cityNames(), names{1: "Perm", 7: "Kazan"})
			})
		})
	}
}

func TestANewGroupIsNotTakenFromAnotherProgram(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1))
		w.run(w.handbook(app.HandbookConfig{}))()
		w.broker.SetOffset("billing", cities, 0, 1)
		moved := w.handbook(app.HandbookConfig{Group: "billing"})
		_, err := moved.Reconfigure(w.Context())
		w.must(err)
		w.run(moved)
		w.wantWaiting(moved, definition.ErrForeignOffsets)
	})
}

func TestDiscardingALetterGivesACopyNoGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1), city(1, "Omsk", 2), message(handbookLetters, "{"))
		w.broker.SetOffset(handbookGroup, cities, 0, 1)
		stream := w.handbook(app.HandbookConfig{})
		w.run(stream)
		_, err := stream.Discard(w.Context(), app.LetterFilter{All: true})
		w.must(err)
		w.wantWaiting(stream, definition.ErrForeignOffsets)
	})
}

func TestACopyThatWasTurnedAwayDoesNotTakeTheGroupAtTheOthersRestart(t *testing.T) {
	for name, second := range map[string]func(w *world) ports.ReplicaStore{
		"of the same name on another server": func(*world) ports.ReplicaStore { return newReplica() },
		"that shared the group before the upgrade": func(w *world) ports.ReplicaStore {
			positions, err := w.store.Positions(w.Context(), handbookGroup)
			w.must(err)
			store := placed{newReplica(), "billing.chessboard"}
			w.must(store.SavePositions(w.Context(), handbookGroup, positions))
			return store
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.send(city(1, "Omsk", 1))
				stopFirst := w.run(w.handbook(app.HandbookConfig{}))
				stream := app.NewHandbookSync(faultyBroker{w.broker, &w.faults}, second(w), jsoncodec.DecodeHandbook, app.HandbookConfig{})
				w.run(stream)
				w.wantWaiting(stream, definition.ErrOtherCopy)
				stopFirst()
				w.wantWaiting(stream, definition.ErrOtherCopy)
			})
		})
	}
}

func TestNoCommandWritesInAStoreWhoseGroupIsAnotherCopys(t *testing.T) {
	inWorld(t, func(w *world) {
		w.withLetters(city(1, "Bad", 1))
		stray := app.NewHandbookSync(w.broker, placed{newReplica(), "pin.misspelt"}, jsoncodec.DecodeHandbook, app.HandbookConfig{})
		_, err := stray.Rebuild(w.Context(), nil)
		w.equal("the error of Rebuild", err, definition.ErrOtherCopy)
		_, err = stray.Replay(w.Context(), app.ReplayOptions{})
		w.equal("the error of Replay", err, definition.ErrOtherCopy)
	})
}

package app_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// titled is the config of a handbook whose decoder says that a city's name is its Title.
var titled = app.HandbookConfig{Format: definition.Definition{definition.DecoderKey: "json", "fields.city.Name": "Title"}}

// plain is the same with no field mapped.
var plain = app.HandbookConfig{Format: definition.Definition{definition.DecoderKey: "json"}}

var lacksTitle = []definition.Difference{{Key: "handbook.fields.city.Name", Stored: "Title"}}

func differences(err error) []definition.Difference {
	if mismatch, ok := errors.AsType[*definition.Mismatch](err); ok {
		return mismatch.Differences
	}
	return nil
}

// tryCommands returns the errors of the commands that only show, and of the others.
func (w *world) tryCommands(stream *app.Stream[handbook.Record]) (showing, others map[string]error) {
	ctx := w.Context()
	showing = map[string]error{}
	_, showing["Status"] = stream.Status(ctx)
	showing["DeadLetters"] = stream.DeadLetters(ctx, app.LetterFilter{}, func(event.Letter) error { return nil })

	others = map[string]error{}
	_, others["Verify"] = stream.Verify(ctx, nil)
	_, others["Explain"] = stream.Explain(ctx, "city", "1", nil)
	_, others["Rebuild"] = stream.Rebuild(ctx, nil)
	_, others["Replay"] = stream.Replay(ctx, app.ReplayOptions{})
	_, others["ReplayCorrected"] = stream.ReplayCorrected(ctx, []event.Message{city(1, "Omsk", 9)}, app.ReplayOptions{})
	_, others["Discard"] = stream.Discard(ctx, app.LetterFilter{All: true})
	others["Skip"] = stream.Skip(ctx, event.Origin{Topic: cities})
	others["AdoptGroup"] = stream.AdoptGroup(ctx)
	others["CheckDefinition"] = stream.CheckDefinition(ctx)
	return showing, others
}

func TestEveryCommandRefusesAnotherDefinition(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(titled))()
		w.send(city(1, "Omsk", 1))
		showing, others := w.tryCommands(w.handbook(plain))
		for _, errs := range []map[string]error{showing, others} {
			for command, err := range errs {
				w.equal("the differences of "+command, differences(err), lacksTitle)
			}
		}
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
	})
}

func TestAnotherProgramMayOnlyLookAtACopyMadeByGoCode(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))()
		showing, others := w.tryCommands(w.handbook(plain))
		for command, err := range showing {
			w.equal("the error of "+command, err, nil)
		}
		for command, err := range others {
			w.contains("the error of "+command, fmt.Sprint(err), `handbook.decoder is "Go code of`)
		}
	})
}

func TestOnlyACommandThatWritesRowsRecordsTheDefinition(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1))
		first, second := w.handbook(titled), w.handbook(plain)
		w.audit(first.Verify)
		_, err := first.Replay(w.Context(), app.ReplayOptions{DryRun: true})
		w.must(err)
		_, err = first.Preflight(w.Context(), nil)
		w.must(err)
		w.must(second.CheckDefinition(w.Context()))

		w.audit(first.Rebuild)
		w.equal("differences after a rebuild", differences(second.CheckDefinition(w.Context())), lacksTitle)
	})
}

func TestAStreamWithAnotherDefinitionWaitsUntilItIsRecorded(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(titled))()
		w.send(city(1, "Omsk", 1))
		stream := w.handbook(plain)
		w.run(stream)
		w.pass(time.Hour)
		w.equal("refusal", differences(stream.Refusal()), lacksTitle)
		w.equal("joins", len(w.onSubscribe.calls()), 1)
		w.equal("cities", w.cityNames(), names{7: "Kazan"})

		changed, err := stream.Reconfigure(w.Context())
		w.must(err)
		w.equal("what Reconfigure changed", changed, lacksTitle)
		w.must(stream.WaitCaughtUp(w.Context()))
		w.equal("refusal afterwards", stream.Refusal(), nil)
		w.equal("cities afterwards", w.cityNames(), names{1: "Omsk", 7: "Kazan"})
	})
}

func TestOfTwoThatStartAtOnceOneRuns(t *testing.T) {
	for range 20 {
		inWorld(t, func(w *world) {
			streams := []*app.Stream[handbook.Record]{w.handbook(titled), w.handbook(plain)}
			ctx, stop := context.WithTimeout(w.Context(), time.Minute)
			defer stop()
			stopped := make(chan error)
			for _, stream := range streams {
				go func() { stopped <- stream.Run(ctx) }()
			}
			w.must(errors.Join(<-stopped, <-stopped))
			w.equal("joins", len(w.onSubscribe.calls()), 1)
			if (streams[0].Refusal() == nil) == (streams[1].Refusal() == nil) {
				w.Errorf("the refusals are %v and %v, want one", streams[0].Refusal(), streams[1].Refusal())
			}
		})
	}
}

func TestAConsumerStopsAndLeavesWhenItsDefinitionIsReplaced(t *testing.T) {
	inWorld(t, func(w *world) {
		old := w.handbook(titled)
		w.run(old)
		_, err := w.handbook(plain).Reconfigure(w.Context())
		w.must(err)
		w.pass(4 * time.Second)
		w.send(city(1, "Omsk", 1))
		w.pass(time.Hour)
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
		w.equal("members", w.members(handbookGroup), 0)
		w.equal("differences", len(differences(old.Refusal())), 1)
	})
}

func TestDecisionsSurviveANewGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1))
		_, err := stream.Discard(w.Context(), app.LetterFilter{All: true})
		w.must(err)
		w.send(city(2, "Perm", 1))

		moved := w.handbook(app.HandbookConfig{Group: "new"})
		_, err = moved.Reconfigure(w.Context())
		w.must(err)
		w.run(moved)
		w.must(moved.WaitCaughtUp(w.Context()))
		w.equal("cities", w.cityNames(), names{2: "Perm", 7: "Kazan"})
		status, err := moved.Status(w.Context())
		w.must(err)
		w.equal("unresolved letters", status.DeadLetters, 0)
	})
}

func TestAReplicaAloneDoesNotPassForOneWithProjects(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(plain))()
		alone := app.NewHandbookSync(w.broker, withoutProjects{w.store}, jsoncodec.DecodeHandbook, plain)
		w.equal("differences", differences(alone.CheckDefinition(w.Context())),
			[]definition.Difference{{Key: "handbook.projects", Stored: definition.BuiltIn, Own: definition.None}})
	})
}

type withoutProjects struct{ *memory.Store }

func (withoutProjects) Describe(ctx context.Context) (ports.Description, error) {
	return memory.NewStore(nil).Describe(ctx)
}

func TestARelayWithAnotherTopicPublishesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(app.NewRelay(w.broker, w.store, app.RelayConfig{}))()
		w.broker.CreateTopic("other", 1)
		w.addProject(1, 7, "Kazan")
		w.run(w.handbook(plain))
		w.send(city(7, "Qazan", 2))

		relay := app.NewRelay(w.broker, w.store, app.RelayConfig{Topic: "other"})
		w.run(relay)
		w.pass(time.Hour)
		want := []definition.Difference{{Key: "outbox.topic", Stored: projectEvents, Own: "other"}}
		w.equal("refusal", differences(relay.Refusal()), want)
		w.equal("published", len(w.broker.Messages("other")), 0)

		changed, err := relay.Reconfigure(w.Context())
		w.must(err)
		w.equal("what Reconfigure changed", changed, want)
		w.pass(10 * time.Second)
		w.equal("published afterwards", len(w.broker.Messages("other")), 1)
	})
}

func TestAFollowingRelayAndItsStreamShareADefinition(t *testing.T) {
	inWorld(t, func(w *world) {
		pair := func(cfg app.HandbookConfig, topic string) (*app.Stream[handbook.Record], *app.Relay) {
			stream := w.handbook(cfg)
			relay := app.NewRelay(w.broker, w.store, app.RelayConfig{Topic: topic})
			relay.Follow(stream)
			return stream, relay
		}
		stream, _ := pair(titled, "first")
		w.run(stream)()

		stream, _ = pair(titled, "second")
		w.equal("the stream's differences", differences(stream.CheckDefinition(w.Context())),
			[]definition.Difference{{Key: "outbox.topic", Stored: "first", Own: "second"}})
		_, relay := pair(plain, "first")
		w.run(relay)
		w.equal("the relay's differences", differences(relay.Refusal()), lacksTitle)
	})
}

func TestAFollowingRelayRecordsTheDefinitionBeforeItFirstPublishes(t *testing.T) {
	inWorld(t, func(w *world) {
		relay := app.NewRelay(w.broker, w.store, app.RelayConfig{})
		relay.Follow(w.handbook(titled))
		w.run(relay)
		w.pass(time.Minute)
		w.must(w.handbook(plain).CheckDefinition(w.Context()))

		w.edit(func(ctx context.Context, tx ports.Tx) error {
			return tx.Enqueue(ctx, event.Outgoing{AggregateID: guid(1), Payload: []byte("{}")})
		})
		w.pass(time.Second)
		w.equal("published", len(w.broker.Messages(projectEvents)), 1)
		w.equal("differences", differences(w.handbook(plain).CheckDefinition(w.Context())), lacksTitle)
	})
}

// forgetful accepts a definition, and stores nothing.
type forgetful struct{ ports.ReplicaStore }

func (forgetful) Define(context.Context, definition.Record) error { return nil }

func TestAStoreThatKeepsNoDefinitionIsAnError(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := app.NewHandbookSync(w.broker, forgetful{w.store}, jsoncodec.DecodeHandbook, plain).Reconfigure(w.Context())
		w.contains("error", fmt.Sprint(err), "does not show what was written")
	})
}

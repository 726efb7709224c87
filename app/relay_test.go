package app_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

func (w *world) relay(cfg app.RelayConfig) *app.Relay {
	cfg.Observer = w.observer
	return app.NewRelay(faultyBroker{w.broker, &w.faults}, w.store, cfg)
}

// enqueue takes events such as "a2": version 2 of aggregate a.
func (w *world) enqueue(labels ...string) {
	events := make([]event.Outgoing, len(labels))
	for i, label := range labels {
		events[i] = event.Outgoing{AggregateID: uuid.UUID{label[0]}, Version: int64(label[1] - '0'), Payload: []byte(label)}
	}
	w.edit(func(ctx context.Context, tx ports.Tx) error { return tx.Enqueue(ctx, events...) })
	synctest.Wait()
}

// relayed returns the published versions of each aggregate, in order.
func (w *world) relayed() map[string]string {
	versions := map[string]string{}
	for _, m := range w.broker.Messages(projectEvents) {
		versions[string(m.Value[:1])] += string(m.Header("Version"))
	}
	return versions
}

func TestRelaysKeepEachAggregatesOrderAndDoNotWait(t *testing.T) {
	for _, size := range []int{1, 2, 100} {
		inWorld(t, func(w *world) {
			w.run(w.relay(app.RelayConfig{BatchSize: size}))
			w.run(w.relay(app.RelayConfig{BatchSize: size}))
			w.enqueue("a1", "a2", "b1", "a3", "c1", "b2")
			w.equal("relayed", w.relayed(), map[string]string{"a": "123", "b": "12", "c": "1"})
			w.equal("events left", len(w.outbox()), 0)
		})
	}
}

func TestARefusedEventHoldsBackOnlyItsAggregate(t *testing.T) {
	for _, refusal := range []error{ports.ErrRejected, ports.ErrTooLarge} {
		inWorld(t, func(w *world) {
			w.onPublish.set(func(m event.Message) error { return when(string(m.Value) == "a2", refusal) })
			relay := w.relay(app.RelayConfig{})
			w.run(relay)
			w.enqueue("a1", "a2", "a3", "b1", "b2")
			w.pass(time.Minute)
			w.enqueue("a4", "b3")
			w.equal("relayed", w.relayed(), map[string]string{"a": "1", "b": "123"})
			w.equal("broker reachable", w.reachable(ports.DependencyBroker), true)

			backlog, err := relay.Status(w.Context())
			w.must(err)
			w.equal("events waiting and failing", []int64{backlog.Events, backlog.Failing}, []int64{3, 1})
			w.contains("reason", backlog.Reason, refusal.Error())

			w.onPublish.heal()
			w.pass(time.Minute)
			w.equal("relayed afterwards", w.relayed(), map[string]string{"a": "1234", "b": "123"})
		})
	}
}

func TestABrokerOutageIsRetriedWithBackoffAndOneMessageID(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.failFirst(8, errDown)
		w.run(w.relay(app.RelayConfig{}))
		w.enqueue("a1")
		w.equal("broker reachable in the outage", w.reachable(ports.DependencyBroker), false)
		w.pass(time.Hour)
		w.equal("waits", w.onPublish.gaps(), []float64{1, 2, 4, 8, 16, 32, 60, 60})
		w.equal("attempts", w.onPublish.calls(), slices.Repeat(w.onPublish.calls()[:1], 9))
		w.equal("relayed", w.relayed(), map[string]string{"a": "1"})
		w.equal("broker reachable", w.reachable(ports.DependencyBroker), true)
	})
}

func TestAnEventThatWasSentButNotDeletedIsResentWithItsMessageID(t *testing.T) {
	inWorld(t, func(w *world) {
		w.enqueue("a1")
		forgetful := &portmock.OutboxMock{
			BacklogFunc: w.store.Backlog, EnqueuedFunc: w.store.Enqueued, DefinitionsFunc: w.store.Definitions, DefineFunc: w.store.Define,
			DispatchFunc: func(ctx context.Context, _ int, send func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
				send(ctx, w.outbox())
				return 0, errDown
			},
		}
		w.run(app.NewRelay(w.broker, forgetful, app.RelayConfig{}))()
		w.run(w.relay(app.RelayConfig{}))

		sent := w.broker.Messages(projectEvents)
		w.equal("relayed", w.relayed(), map[string]string{"a": "11"})
		w.equal("headers of the resend", sent[1].Headers, sent[0].Headers)
	})
}

func TestAnEventThatNamesAMissingTopicHoldsBackOnlyItsAggregate(t *testing.T) {
	inWorld(t, func(w *world) {
		w.edit(func(ctx context.Context, tx ports.Tx) error {
			return tx.Enqueue(ctx, event.Outgoing{Topic: "absent", AggregateID: guid(1), Payload: []byte("{}")})
		})
		w.run(w.relay(app.RelayConfig{}))
		w.pass(70 * time.Second)
		w.enqueue("a1")
		w.equal("relayed", w.relayed(), map[string]string{"a": "1"})
	})
}

func TestShutdownLetsARoundFinishButInterruptsTheWait(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.set(func(event.Message) error { time.Sleep(time.Second); return nil })
		stop := w.run(w.relay(app.RelayConfig{}))
		w.enqueue("a1", "a2")
		stop()
		w.equal("relayed", w.relayed(), map[string]string{"a": "12"})

		w.onPublish.fail(errDown)
		stop = w.run(w.relay(app.RelayConfig{}))
		w.enqueue("a3")
		w.pass(70 * time.Second)
		w.equal("time to stop", timed(stop), time.Duration(0))
	})
}

func TestAnEventThatFitsNoEnvelopeHoldsUpOnlyItsAggregate(t *testing.T) {
	inWorld(t, func(w *world) {
		envelope, err := jsoncodec.NewEnvelope(jsoncodec.Format{Payload: "$.message"})
		w.must(err)
		w.edit(func(ctx context.Context, tx ports.Tx) error {
			return tx.Enqueue(ctx, event.Outgoing{AggregateID: guid(1), Payload: []byte("text")}, event.Outgoing{AggregateID: guid(2), Payload: []byte("{}")})
		})
		relay := app.NewRelay(w.broker, w.store, app.RelayConfig{Envelope: envelope})
		w.run(relay)
		backlog, err := relay.Status(w.Context())
		w.must(err)
		w.contains("reason", backlog.Reason, "needs a JSON payload")
		w.equal("published", string(w.broker.Messages(projectEvents)[0].Value), `{"message":{}}`)
	})
}

func TestARelayNoLongerReportsTheBrokerDownOnceAnotherHasSentItsEvents(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.fail(errDown)
		w.run(w.relay(app.RelayConfig{}))
		w.enqueue("a1")
		w.pass(time.Minute)
		w.equal("broker reachable in the outage", w.reachable(ports.DependencyBroker), false)

		w.run(app.NewRelay(w.broker, w.store, app.RelayConfig{}))
		w.pass(time.Hour) // Each time that the event's hold ends, either relay may take it.
		w.equal("broker reachable afterwards", w.reachable(ports.DependencyBroker), true)
	})
}

func TestEachRoundThatPublishesIsASpanLinkedToItsEvents(t *testing.T) {
	inWorld(t, func(w *world) {
		results := make(chan error, 10)
		w.observer.SpanFunc = func(ctx context.Context, _, _ string, _ []event.Trace) (context.Context, func(error)) {
			return ctx, func(err error) { results <- err }
		}
		w.onPublish.failFirst(1, errDown)
		w.must(w.save(riverside()))
		w.run(w.relay(app.RelayConfig{}))
		w.pass(time.Minute)

		spans := w.observer.SpanCalls()
		w.equal("spans, none of them for an idle round", len(spans), 2)
		w.equal("name", spans[0].Stream+" "+spans[0].Step, "outbox publish")
		w.equal("links", spans[0].Links, []event.Trace{{CorrelationID: "c"}})
		w.equal("results", []error{<-results, <-results}, []error{errDown, nil})
	})
}

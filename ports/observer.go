package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Names of the built-in streams. Any other name is a host's dimension.
const (
	StreamHandbook  = "handbook"
	StreamDeveloper = "developer"
	StreamOutbox    = "outbox"
)

// Dependencies of a stream.
const (
	DependencyBroker = "broker"
	DependencyStore  = "store"
)

// Observer turns what happens into metrics and traces. It is called from several
// goroutines and must not block. No name that it is given comes from a payload.
// Embed [NopObserver] to implement only some of it.
type Observer interface {
	// Started announces a stream and its kinds: the handbook's four, a dimension's
	// own name, or none for the outbox. It comes before any other call about it.
	Started(stream string, kinds []string)

	// Stored reports a batch once, after the store has committed it.
	Stored(report BatchReport)

	// Retrying reports a failure that will be retried.
	Retrying(stream string)

	// Lag reports the events of a kind that are not stored yet. It holds until the next report.
	Lag(stream, kind string, report LagReport)

	// Reachable reports whether a dependency answered its last check.
	Reachable(stream, dependency string, up bool)

	// Refused reports whether the stream leaves its copy alone until an operator acts.
	Refused(stream string, refused bool)

	// Letters reports how many dead letters are unresolved. One instance counts them at a time:
	// counted is false when this one has stopped, and its last report no longer holds.
	Letters(stream string, unresolved int64, counted bool)

	// Lost reports offsets that retention removed before they were stored.
	Lost(stream string, offsets int64)

	// Anomaly reports cases of an anomaly.
	Anomaly(stream string, anomaly event.Anomaly, cases int)

	// Audits reports how often the copy is audited. It is not called if audits are off.
	Audits(stream string, every time.Duration)

	// Verified reports what the copy's last audit left, whichever instance made it. It holds
	// until the next report.
	Verified(stream string, verdict audit.Verdict)

	// Repaired reports rows that this instance's audit has repaired.
	Repaired(stream string, rows int64)

	// Relayed reports events that the broker has acknowledged.
	Relayed(events int)

	// Backlog reports what waits in the outbox. It holds until the next report.
	Backlog(backlog Backlog)

	// Span starts a span, named "{stream} {step}" and linked to the traces of the
	// events that it works on. The caller ends it with the step's result.
	Span(ctx context.Context, stream, step string, links []event.Trace) (context.Context, func(error))
}

// LagReport describes the waiting events of one kind. It is zero if there are none.
type LagReport struct {
	// Oldest is since when the oldest has waited.
	Oldest time.Time
	// Late counts the offsets that wait in partitions whose next event has waited over a minute.
	Late int64
}

// SQLTracer turns a store's statements into spans, on the terms of an Observer.
type SQLTracer interface {
	// Statement comes before one is run. Its text has placeholders, and none of their values.
	// The caller ends it with the result.
	Statement(ctx context.Context, text string) (context.Context, func(error))
}

// BatchReport describes one stored batch.
type BatchReport struct {
	Stream string
	// Kinds describes the events of each kind in the batch.
	Kinds map[string]KindReport
	// Rows counts the rows written, after superseded snapshots were left out.
	Rows int
	// Projects counts the projects that got a new name.
	Projects int
	// Oldest is the earliest event time among the applied events, or zero.
	Oldest time.Time
}

// KindReport counts the events of one kind.
type KindReport struct {
	event.Tally
	UnknownContracts int
	UnknownEnums     int
}

// NopObserver is an Observer that does nothing.
type NopObserver struct{}

// Started implements Observer.
func (NopObserver) Started(string, []string) {}

// Stored implements Observer.
func (NopObserver) Stored(BatchReport) {}

// Retrying implements Observer.
func (NopObserver) Retrying(string) {}

// Lag implements Observer.
func (NopObserver) Lag(string, string, LagReport) {}

// Reachable implements Observer.
func (NopObserver) Reachable(string, string, bool) {}

// Refused implements Observer.
func (NopObserver) Refused(string, bool) {}

// Letters implements Observer.
func (NopObserver) Letters(string, int64, bool) {}

// Lost implements Observer.
func (NopObserver) Lost(string, int64) {}

// Anomaly implements Observer.
func (NopObserver) Anomaly(string, event.Anomaly, int) {}

// Audits implements Observer.
func (NopObserver) Audits(string, time.Duration) {}

// Verified implements Observer.
func (NopObserver) Verified(string, audit.Verdict) {}

// Repaired implements Observer.
func (NopObserver) Repaired(string, int64) {}

// Relayed implements Observer.
func (NopObserver) Relayed(int) {}

// Backlog implements Observer.
func (NopObserver) Backlog(Backlog) {}

// Span implements Observer.
func (NopObserver) Span(ctx context.Context, _, _ string, _ []event.Trace) (context.Context, func(error)) {
	return ctx, func(error) {}
}

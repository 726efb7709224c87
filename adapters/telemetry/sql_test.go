package telemetry_test

import (
	"errors"
	"slices"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAStatementIsASpanOnlyWithinAnother(t *testing.T) {
	spans := record(t, func(o *telemetry.Observer) {
		_, endPoll := o.Statement(t.Context(), "SELECT 1")
		endPoll(nil)
		ctx, endApply := o.Span(t.Context(), ports.StreamHandbook, "apply", nil)
		_, end := o.Statement(ctx, "\n\t\tUPDATE cities\n\t\tSET name = $1")
		end(errors.New("deadlock"))
		endApply(nil)
	})
	if len(spans) != 2 {
		t.Fatalf("got %d spans, want the statement's and the step's", len(spans))
	}
	got := spans[0]
	if got.Name() != "UPDATE" || got.SpanKind() != trace.SpanKindClient || got.Status().Code != codes.Error ||
		!got.Parent().Equal(spans[1].SpanContext()) || !slices.Contains(got.Attributes(), attribute.String("db.query.text", "UPDATE cities SET name = $1")) {
		t.Errorf("got %s, a %s span with %v and %v", got.Name(), got.SpanKind(), got.Status(), got.Attributes())
	}
}

func TestTheTraceOfAContextLinksTheRelaysSpanToIt(t *testing.T) {
	spans := record(t, func(o *telemetry.Observer) {
		ctx, endRequest := o.Span(t.Context(), "host", "save", nil)
		endRequest(nil)
		_, end := o.Span(t.Context(), ports.StreamOutbox, "publish", []event.Trace{telemetry.TraceFrom(ctx)})
		end(nil)
	})
	links := spans[1].Links()
	if len(links) != 1 || links[0].SpanContext.SpanID() != spans[0].SpanContext().SpanID() || spans[1].SpanKind() != trace.SpanKindProducer {
		t.Errorf("got a %s span with the links %v", spans[1].SpanKind(), links)
	}
	if got := telemetry.TraceFrom(t.Context()); got != (event.Trace{}) {
		t.Errorf("a context with no span gave %v", got)
	}
}

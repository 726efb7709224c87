package telemetry_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// record returns the spans that work ends, in that order.
func record(t *testing.T, work func(*telemetry.Observer)) []sdktrace.ReadOnlySpan {
	t.Helper()
	recorder := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder), sdktrace.WithSampler(sdktrace.AlwaysSample()))
	observer, err := telemetry.NewObserver(telemetry.Config{TracerProvider: provider})
	if err != nil {
		t.Fatal(err)
	}
	work(observer)
	return recorder.Ended()
}

func linkedSpan(t *testing.T, traces []event.Trace) sdktrace.ReadOnlySpan {
	t.Helper()
	return record(t, func(o *telemetry.Observer) {
		_, end := o.Span(t.Context(), ports.StreamHandbook, "consume", traces)
		end(nil)
	})[0]
}

func traceparent(traceID, spanID int) string {
	return fmt.Sprintf("00-%032x-%016x-01", traceID, spanID)
}

func TestSpansNestAndRecordErrors(t *testing.T) {
	spans := record(t, func(o *telemetry.Observer) {
		ctx, endConsume := o.Span(t.Context(), ports.StreamDeveloper, "consume", nil)
		_, endInsert := o.Span(ctx, ports.StreamDeveloper, "insert", nil)
		endInsert(errors.New("too many parts"))
		endConsume(nil)
	})

	type summary struct {
		Name   string
		Kind   trace.SpanKind
		Parent trace.SpanID
		Status sdktrace.Status
		Events int
	}
	var got []summary
	for _, span := range spans {
		got = append(got, summary{span.Name(), span.SpanKind(), span.Parent().SpanID(), span.Status(), len(span.Events())})
	}
	failed := sdktrace.Status{Code: codes.Error, Description: "too many parts"}
	want := []summary{
		{Name: "developer insert", Kind: trace.SpanKindInternal, Parent: spans[1].SpanContext().SpanID(), Status: failed, Events: 1},
		{Name: "developer consume", Kind: trace.SpanKindConsumer},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("spans (-want +got):\n%s", diff)
	}
}

func TestSpanLinksToEachValidTraceOnce(t *testing.T) {
	span := linkedSpan(t, []event.Trace{
		{},
		{Parent: "not a traceparent"},
		{Parent: traceparent(0, 1)},
		{Parent: traceparent(1, 10), State: "pin=a"},
		{Parent: traceparent(1, 11)},
		{Parent: traceparent(2, 20), State: "not a tracestate"},
	})

	var got []event.Trace
	for _, link := range span.Links() {
		c := link.SpanContext
		got = append(got, event.Trace{
			Parent: fmt.Sprintf("00-%s-%s-%s", c.TraceID(), c.SpanID(), c.TraceFlags()),
			State:  c.TraceState().String(),
		})
	}
	want := []event.Trace{{Parent: traceparent(1, 10), State: "pin=a"}, {Parent: traceparent(2, 20)}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("links (-want +got):\n%s", diff)
	}
}

func TestSpanLinksAreCapped(t *testing.T) {
	for count, wantTruncated := range map[int]bool{128: false, 129: true} {
		var traces []event.Trace
		for id := range count {
			traces = append(traces, event.Trace{Parent: traceparent(id+1, 1)}, event.Trace{Parent: traceparent(id+1, 2)})
		}
		span := linkedSpan(t, traces)

		if kept, dropped := len(span.Links()), span.DroppedLinks(); kept != 128 || dropped != 0 {
			t.Errorf("%d traces: the SDK kept %d links and dropped %d, want 128 and 0", count, kept, dropped)
		}
		attributes := attribute.NewSet(span.Attributes()...)
		if got, _ := attributes.Value("pinsync.links.truncated"); got.AsBool() != wantTruncated {
			t.Errorf("%d traces: truncated = %t, want %t", count, got.AsBool(), wantTruncated)
		}
	}
}

func TestSpanDoesNothingWhenTracingIsOff(t *testing.T) {
	traces := []event.Trace{{Parent: traceparent(1, 1)}}
	for _, provider := range []trace.TracerProvider{nil, noop.NewTracerProvider()} {
		observer, err := telemetry.NewObserver(telemetry.Config{TracerProvider: provider})
		if err != nil {
			t.Fatal(err)
		}
		allocations := testing.AllocsPerRun(100, func() {
			ctx, end := observer.Span(t.Context(), ports.StreamHandbook, "apply", traces)
			end(context.Canceled)
			if ctx != t.Context() {
				t.Errorf("provider %T: Span changed the context", provider)
			}
		})
		if allocations != 0 {
			t.Errorf("provider %T: %v allocations, want 0", provider, allocations)
		}
	}
}

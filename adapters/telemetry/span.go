package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	tracerName  = "github.com/pin-chessboard/pinsync"
	stepConsume = "consume"
	stepPublish = "publish"

	// maxLinks is the number that the OpenTelemetry SDK keeps by default.
	maxLinks = 128
)

func newTracer(provider trace.TracerProvider) trace.Tracer {
	if _, off := provider.(noop.TracerProvider); off || provider == nil {
		return nil
	}
	return provider.Tracer(tracerName)
}

// Span starts the span "{stream} {step}", linked to the first 128 distinct valid
// traces. The returned function ends it, as failed if it is given an error.
func (o *Observer) Span(ctx context.Context, stream, step string, traces []event.Trace) (context.Context, func(error)) {
	if o.tracer == nil {
		return ctx, func(error) {}
	}
	kind := trace.SpanKindInternal
	switch step {
	case stepConsume:
		kind = trace.SpanKindConsumer
	case stepPublish:
		kind = trace.SpanKindProducer
	}
	links, truncated := linksTo(traces)
	ctx, span := o.tracer.Start(ctx, stream+" "+step,
		trace.WithSpanKind(kind),
		trace.WithLinks(links...),
		trace.WithAttributes(
			attribute.String("pinsync.stream", stream),
			attribute.Bool("pinsync.links.truncated", truncated),
		),
	)
	return ctx, endOf(span)
}

func endOf(span trace.Span) func(error) {
	return func(err error) {
		if err != nil {
			span.RecordError(err)
			span.SetStatus(codes.Error, err.Error())
		}
		span.End()
	}
}

// linksTo links to the first event of each trace, and reports whether maxLinks
// left a trace out.
func linksTo(traces []event.Trace) (links []trace.Link, truncated bool) {
	linked := make(map[string]bool)
	for _, t := range traces {
		id := t.ID()
		if id == "" || linked[id] {
			continue
		}
		link := trace.Link{SpanContext: spanContextOf(t)}
		if !link.SpanContext.IsValid() {
			continue
		}
		if len(links) == maxLinks {
			return links, true
		}
		linked[id] = true
		links = append(links, link)
	}
	return links, false
}

func spanContextOf(t event.Trace) trace.SpanContext {
	headers := propagation.MapCarrier{event.HeaderTraceParent: t.Parent, event.HeaderTraceState: t.State}
	// An empty context, so that a failed extraction does not yield the caller's span.
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), headers))
}

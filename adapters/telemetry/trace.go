package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/propagation"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// TraceFrom returns the trace of the span in ctx, for the events that the caller publishes.
// Without a span it is zero, and each event then starts a trace of its own.
func TraceFrom(ctx context.Context) event.Trace {
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	return event.Trace{Parent: headers[event.HeaderTraceParent], State: headers[event.HeaderTraceState]}
}

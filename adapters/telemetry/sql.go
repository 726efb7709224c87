package telemetry

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/pin-chessboard/pinsync/ports"
)

var _ ports.SQLTracer = (*Observer)(nil)

// Statement starts a span for a statement of PostgreSQL, named by its first word. It does so
// only within a span that is being recorded, or each idle poll would be a trace of its own.
func (o *Observer) Statement(ctx context.Context, text string) (context.Context, func(error)) {
	if o == nil || o.tracer == nil || !trace.SpanFromContext(ctx).IsRecording() {
		return ctx, func(error) {}
	}
	text = strings.Join(strings.Fields(text), " ")
	operation, _, _ := strings.Cut(text, " ")
	ctx, span := o.tracer.Start(ctx, operation,
		trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("db.system.name", "postgresql"), attribute.String("db.query.text", text)),
	)
	return ctx, endOf(span)
}

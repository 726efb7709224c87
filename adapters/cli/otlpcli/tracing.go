// Package otlpcli exports the spans of a [cli.Program] over OTLP.
package otlpcli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
)

// Tracing returns the part that exports the spans of run, once the standard
// OTEL_* variables ask for it. It sets none of OpenTelemetry's globals.
func Tracing() cli.Part {
	return part.New(func(plan *part.Plan) error {
		plan.Tracing = func(ctx context.Context, log *slog.Logger) (trace.TracerProvider, func(), error) {
			return newProvider(ctx, log, plan.Name, plan.Version)
		}
		return nil
	})
}

func newProvider(ctx context.Context, log *slog.Logger, service, version string) (trace.TracerProvider, func(), error) {
	otlp := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	exporterName := os.Getenv("OTEL_TRACES_EXPORTER")
	if exporterName+otlp("ENDPOINT") == "" || exporterName == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return noop.NewTracerProvider(), func() {}, nil
	}
	if exporterName != "" && exporterName != "otlp" {
		return nil, nil, fmt.Errorf("OTEL_TRACES_EXPORTER: %q is not one of otlp, none", exporterName)
	}

	var client otlptrace.Client
	switch protocol := otlp("PROTOCOL"); protocol {
	case "", "http/protobuf":
		client = otlptracehttp.NewClient()
	case "grpc":
		client = otlptracegrpc.NewClient()
	default:
		return nil, nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL: %q is not one of http/protobuf, grpc", protocol)
	}
	exporter, err := otlptrace.New(ctx, client)
	if err != nil {
		return nil, nil, fmt.Errorf("OTLP exporter: %w", err)
	}
	self, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)),
		resource.WithFromEnv(), resource.WithTelemetrySDK())
	if err != nil {
		return nil, nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}

	lost := func(err error) { log.Warn("spans were not exported", "error", setting.HideSecrets(err.Error())) }
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(reportingExporter{exporter, lost}), sdktrace.WithResource(self))
	return provider, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			lost(err)
		}
	}, nil
}

// reportingExporter reports failures itself. The SDK would pass them to the global
// error handler, which belongs to the host.
type reportingExporter struct {
	sdktrace.SpanExporter
	report func(error)
}

func (e reportingExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.report(err)
	}
	return nil
}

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
	if !wanted(log) {
		return noop.NewTracerProvider(), func() {}, nil
	}
	exporter, err := otlptrace.New(ctx, newClient(log))
	if err != nil {
		return nil, nil, fmt.Errorf("OTLP exporter: %w", err)
	}
	self, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)),
		resource.WithFromEnv(), resource.WithTelemetrySDK())
	if err != nil {
		log.WarnContext(ctx, "OTEL_RESOURCE_ATTRIBUTES: using only the well-formed ones", "error", err)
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

// wanted reports whether the variables ask for OTLP. As OpenTelemetry specifies, letter
// case does not count, and a value that is not supported is only a warning.
func wanted(log *slog.Logger) (otlp bool) {
	if strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true") {
		return false
	}
	exporters := strings.Fields(strings.ReplaceAll(os.Getenv("OTEL_TRACES_EXPORTER"), ",", " "))
	if len(exporters) == 0 {
		return otlpSetting("ENDPOINT") != ""
	}
	for _, name := range exporters {
		switch strings.ToLower(name) {
		case "otlp":
			otlp = true
		case "none":
		default:
			log.Warn("OTEL_TRACES_EXPORTER: only otlp is supported", "ignored", name)
		}
	}
	return otlp
}

func newClient(log *slog.Logger) otlptrace.Client {
	protocol := otlpSetting("PROTOCOL")
	switch strings.ToLower(protocol) {
	case "grpc":
		return otlptracegrpc.NewClient()
	case "http/json":
		return otlptracehttp.NewClient(otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON))
	case "", "http/protobuf":
	default:
		log.Warn("OTEL_EXPORTER_OTLP_PROTOCOL: using http/protobuf", "ignored", protocol)
	}
	return otlptracehttp.NewClient()
}

func otlpSetting(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
}

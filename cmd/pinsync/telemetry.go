package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/lmittmann/tint"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/ports"
)

func provideLogger(s *settings, con console) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(s.LogLevel)); err != nil {
		return nil, badSetting("log-level", "%w", err)
	}
	terminal := isTerminal(con.err)
	if s.LogFormat == "json" || s.LogFormat == "auto" && !terminal {
		return slog.New(slog.NewJSONHandler(con.err, &slog.HandlerOptions{Level: level})), nil
	}
	// tint lets colour codes through, and attributes hold text from payloads.
	escape := func(_ []string, a slog.Attr) slog.Attr {
		if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
			return slog.String(a.Key, printable(a.Value.String()))
		}
		return a
	}
	return slog.New(tint.NewTextHandler(con.err, &tint.Options{
		Level: level, TimeFormat: time.TimeOnly, NoColor: !terminal || os.Getenv("NO_COLOR") != "", ReplaceAttr: escape,
	})), nil
}

func provideRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

func provideObserver(registry *prometheus.Registry, tracing trace.TracerProvider) (ports.Observer, error) {
	return telemetry.NewObserver(telemetry.Config{Registerer: registry, TracerProvider: tracing})
}

func provideNoObserver() ports.Observer { return nil }

// provideTracing exports spans once the OTEL_* variables ask for it.
func provideTracing(ctx context.Context, log *slog.Logger) (trace.TracerProvider, func(), error) {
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
		resource.WithAttributes(attribute.String("service.name", "pinsync"), attribute.String("service.version", buildVersion())),
		resource.WithFromEnv(), resource.WithTelemetrySDK())
	if err != nil {
		return nil, nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}

	lost := func(err error) { log.Warn("spans were not exported", "error", hideSecrets(err.Error())) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(lost))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(self))
	return provider, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			lost(err)
		}
	}, nil
}

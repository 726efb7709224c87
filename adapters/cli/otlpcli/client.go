package otlpcli

import (
	"cmp"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
)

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
	switch protocol := otlpSetting("PROTOCOL"); strings.ToLower(protocol) {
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

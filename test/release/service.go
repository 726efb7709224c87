package release

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/trace"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// SyncHandbook starts as the README does.
func SyncHandbook(ctx context.Context, brokers []string, dsn string) error {
	broker, err := kafka.NewBroker(kafka.Config{Brokers: brokers, Options: []kgo.Opt{kgo.DialTLS()}, Logger: slog.Default()})
	check(err)
	defer broker.Close()
	_, err = broker.CreateTopic(ctx, kafka.TopicSpec{Name: "letters"})
	check(err)

	check(postgres.CreateDatabase(ctx, dsn))
	db, err := postgres.Open(dsn)
	check(err)
	defer db.Close()
	store := postgres.NewStore(db, nil, postgres.Config{Schema: "handbook", Timeout: time.Minute})
	check(store.Migrate(ctx))
	check(store.CheckShape(ctx))

	cities, err := store.Records(ctx, handbook.City, 7, 8)
	check(err)
	fmt.Println(cities[0].Name, cities[0].Version)
	return app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Run(ctx)
}

// Configure brings the host's own names, logger, registry and tracer.
func Configure(logger *slog.Logger, registry *prometheus.Registry, provider trace.TracerProvider) {
	observer, err := telemetry.NewObserver(telemetry.Config{Registerer: registry, TracerProvider: provider})
	check(err)
	_ = app.HandbookConfig{
		Group: "g", CountriesTopic: "a", RegionsTopic: "b", CitiesTopic: "c", CurrenciesTopic: "d", DeadLetterTopic: "e",
		VerifyEvery: time.Hour, Freshness: time.Minute, Logger: logger, Observer: observer,
	}
	_ = app.DimensionConfig{
		Group: "g", Topic: "a", DeadLetterTopic: "b",
		VerifyEvery: time.Hour, Freshness: time.Minute, Logger: logger, Observer: observer,
	}
	_ = app.RelayConfig{Logger: logger, Observer: observer}
	_ = cli.ProbesConfig{Gatherer: registry}
}

// DescribeFormat sets in Go what the config file would.
func DescribeFormat(broker ports.Broker, store *postgres.Store) {
	format := jsoncodec.Format{Payload: "$.message", Metadata: map[string]string{"MessageId": "$.messageId"}}
	codec, err := jsoncodec.NewHandbookCodec(format, map[handbook.Kind]jsoncodec.Mapping{
		handbook.City: {Fields: map[string]string{"RegionId": "$.Region.Id"}},
	})
	if bad, ok := errors.AsType[*jsoncodec.SettingError](err); ok {
		fmt.Println(bad.Key)
	}
	app.NewHandbookSync(broker, store, codec.Decode, app.HandbookConfig{})

	format = jsoncodec.Format{Framing: "schema-registry", TimeLayout: time.DateTime, TimeZone: time.UTC}
	mapping := jsoncodec.Mapping{Enums: map[string]map[int64]string{"Status": {1: "Draft"}}}
	_, err = jsoncodec.NewDimensionCodec(jsoncodec.ReadDeveloper, format, mapping)
	check(err)

	envelope, err := jsoncodec.NewEnvelope(format)
	check(err)
	app.NewRelay(broker, store, app.RelayConfig{Envelope: envelope})

	var own ports.HandbookDecoder = func(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
		return handbook.Record{Kind: kind, ID: 7, Name: string(m.Value), Version: 1}, event.Metadata{}, nil
	}
	app.NewHandbookSync(broker, store, own, app.HandbookConfig{})
}

// ServeProbes serves the probes of a service's own streams.
func ServeProbes(ctx context.Context, mux *http.ServeMux, sync *app.Stream[handbook.Record], ingest *app.Stream[projectRow]) error {
	probes := cli.NewProbes(cli.ProbesConfig{}, cli.StreamOf(sync), cli.StreamOf(ingest))
	mux.Handle("/ops/", http.StripPrefix("/ops", probes))
	return probes.Run(ctx)
}

// Operate calls the operator's commands as methods.
func Operate[R any](ctx context.Context, stream *app.Stream[R], corrected []event.Message) {
	show(stream.Status(ctx))
	show(stream.Sample(ctx, 10))
	check(stream.DeadLetters(ctx, app.LetterFilter{}, func(event.Letter) error { return nil }))
	show(stream.Replay(ctx, app.ReplayOptions{}))
	show(stream.ReplayCorrected(ctx, corrected, app.ReplayOptions{}))
	show(stream.Discard(ctx, app.LetterFilter{}))
	check(stream.Skip(ctx, event.Origin{Topic: "cities", Partition: 0, Offset: 7}))
	show(stream.VerifyWith(ctx, app.VerifyOptions{Examples: 1}))
	show(stream.Explain(ctx, "city", "7", nil))
	show(stream.Rebuild(ctx, nil))
	show(stream.RebuildWith(ctx, app.RebuildOptions{}))

	report, err := stream.Verify(ctx, nil)
	check(err)
	if !app.Report.Complete(report) {
		fmt.Println("not complete")
	}
}

func show[T any](result T, err error) {
	check(err)
	fmt.Println(result)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

package clickhouse_test

import (
	"fmt"
	"log/slog"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const ownColumns = "Key UUID, SourceVersion UInt32, UpsertedAt DateTime64(3, 'UTC')"

// declared is the table dim, with a topic of its events.
type declared struct {
	database
	table  *clickhouse.Table[dimension.Record]
	broker *memory.Broker
}

func (d database) withTopic() *declared {
	broker := memory.NewBroker()
	broker.CreateTopic("events", 1)
	broker.CreateTopic("letters", 1)
	return &declared{database: d, broker: broker}
}

func declare(tb testing.TB, columns string) *declared {
	tb.Helper()
	return declareIn(newDatabase(tb), columns)
}

func declareIn(db database, columns string) *declared {
	tb := db.tb
	tb.Helper()
	d := db.withTopic()
	d.sql("CREATE DATABASE $db")
	d.create(columns)
	d.restart()
	must(tb, d.table.Migrate(tb.Context()))
	return d
}

func (d *declared) create(columns string) {
	d.sql("CREATE OR REPLACE TABLE $db.dim (" + ownColumns + ", " + columns + ") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key")
}

func (d *declared) restart() {
	var err error
	d.table, err = clickhouse.NewDeclared(d.DB, "dim")
	must(d.tb, err)
}

func id(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func snapshot(n, version int, fields string) event.Message {
	return event.Message{
		Topic: "events", Value: fmt.Appendf(nil, `{"Id":%q,"Version":%d,%s}`, id(n), version, fields),
		Headers: []event.Header{{Name: event.HeaderCreatedAt, Value: []byte("2024-05-06T07:08:09.123456789Z")}},
	}
}

func (d *declared) decoder() ports.DimensionDecoder[dimension.Record] {
	schema, err := d.table.Schema(d.tb.Context())
	must(d.tb, err)
	decode, err := jsoncodec.Declared{}.Decoder(schema)
	must(d.tb, err)
	return decode
}

// consume does what the loop would: it stores the messages, and moves the position past them.
func (d *declared) consume(messages ...event.Message) {
	d.tb.Helper()
	ctx, decode := d.tb.Context(), d.decoder()
	rows := make([]dimension.Record, len(messages))
	for i, err := range d.broker.Publish(ctx, messages) {
		must(d.tb, err)
		if rows[i], _, err = decode(messages[i]); err != nil {
			d.tb.Fatal(err)
		}
	}
	must(d.tb, d.table.Insert(ctx, rows))
	bounds, err := d.broker.Bounds(ctx, "events")
	must(d.tb, err)
	must(d.tb, d.table.SavePositions(ctx, "group", event.Positions{bounds[0].Partition: bounds[0].To}))
}

func (d *declared) stream() *app.Stream[dimension.Record] {
	return app.NewDeclaredIngest("dim", d.broker, d.table, jsoncodec.Declared{}.Decoder, d.config())
}

func (*declared) config() app.DimensionConfig {
	return app.DimensionConfig{Group: "group", Topic: "events", DeadLetterTopic: "letters", Logger: slog.New(slog.DiscardHandler)}
}

func (d *declared) wantDrift(want int) {
	d.tb.Helper()
	report, err := d.stream().Verify(d.tb.Context(), nil)
	must(d.tb, err)
	if report.Drift() != int64(want) || report.Rows == 0 {
		d.tb.Fatalf("got a drift of %d, want %d: %+v", report.Drift(), want, report)
	}
}

func (d *declared) rebuild() {
	d.tb.Helper()
	_, err := d.stream().Rebuild(d.tb.Context(), nil)
	must(d.tb, err)
}

func (d database) want(statement, want string) {
	d.tb.Helper()
	if got := d.sql(statement); got != want {
		d.tb.Errorf("%s\ngot  %s\nwant %s", statement, got, want)
	}
}

package clickhouse_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// BenchmarkDrain has the built-in dimension and a declared one drain the same events into the same table.
func BenchmarkDrain(b *testing.B) {
	const events = 100_000
	builtIn, db := migrated(b)
	declared, err := clickhouse.NewDeclared(db.DB, "dim_developer")
	must(b, err)
	codec, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{})
	must(b, err)
	broker, messages := memory.NewBroker(), make([]event.Message, events)
	broker.CreateTopic("events", 4)
	broker.CreateTopic("letters", 1)
	for i := range messages {
		messages[i] = snapshot(i+1, 1, fmt.Sprintf(`"Name":"Developer %d","LegalName":"LLC %[1]d","Status":"Published","LogoFileId":%q`, i, id(i+1)))
		messages[i].Key = []byte(id(i + 1))
	}
	broker.Publish(b.Context(), messages)

	type stream interface {
		Run(context.Context) error
		WaitCaughtUp(context.Context) error
	}
	groups := 0
	drain := func(b *testing.B, build func(app.DimensionConfig) stream) {
		b.Helper()
		b.ReportAllocs()
		for b.Loop() {
			groups++
			s := build(app.DimensionConfig{
				Group: fmt.Sprint("group", groups), Topic: "events", DeadLetterTopic: "letters",
				FlushAfter: 20 * time.Millisecond, CheckEvery: 100 * time.Millisecond, Logger: slog.New(slog.DiscardHandler),
			})
			ctx, stop := context.WithCancel(b.Context())
			var running errgroup.Group
			running.Go(func() error { return s.Run(ctx) })
			must(b, s.WaitCaughtUp(ctx))
			stop()
			must(b, running.Wait())
		}
		reportRate(b, events)
	}
	b.Run("built-in", func(b *testing.B) {
		drain(b, func(cfg app.DimensionConfig) stream {
			return app.NewDeveloperIngest(broker, builtIn, codec.Decoder, cfg)
		})
	})
	b.Run("declared", func(b *testing.B) {
		drain(b, func(cfg app.DimensionConfig) stream {
			return app.NewDeclaredIngest("developer", broker, declared, jsoncodec.Declared{}.Decoder, cfg)
		})
	})
}

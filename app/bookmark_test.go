package app_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// countingBroker counts the dead letters that are read.
type countingBroker struct {
	ports.Broker
	read atomic.Int64
}

func (b *countingBroker) Read(ctx context.Context, span event.Span) ([]event.Message, int64, error) {
	messages, next, err := b.Broker.Read(ctx, span)
	if span.Partition.Topic == handbookLetters {
		b.read.Add(int64(len(messages)))
	}
	return messages, next, err
}

// waitingAndRead returns what Status counts, and how many letters it reads for that.
func (w *world) waitingAndRead() []int {
	broker := &countingBroker{Broker: w.broker}
	status, err := app.NewHandbookSync(broker, w.store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Status(w.Context())
	w.must(err)
	return []int{status.DeadLetters, int(broker.read.Load())}
}

func (w *world) withBlankCities(n int64) *app.Stream[handbook.Record] {
	stream := w.handbook(app.HandbookConfig{})
	for id := range n {
		w.send(city(id+1, " ", 1))
	}
	w.run(stream)()
	return stream
}

func (w *world) discard(stream *app.Stream[handbook.Record], from, to int) {
	var filter app.LetterFilter
	for offset := from; offset < to; offset++ {
		filter.IDs = append(filter.IDs, fmt.Sprintf("%s:0:%d", cities, offset))
	}
	_, err := stream.Discard(w.Context(), filter)
	w.must(err)
}

func TestStatusReadsNoResolvedLetterEvenBehindOneThatWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withBlankCities(300)
		w.discard(stream, 200, 300)
		w.equal("with many waiting", w.waitingAndRead(), []int{200, 200})
		w.discard(stream, 2, 200)
		w.equal("with two old ones waiting", w.waitingAndRead(), []int{2, 2})
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1", "2"})
		w.discard(stream, 0, 2)
		w.equal("with none", w.waitingAndRead(), []int{0, 0})
		w.equal("stragglers", w.stragglers(), 0)
	})
}

func (w *world) stragglers() int {
	entries, err := w.store.Entries(w.Context(), handbookGroup, ledger.Straggler)
	w.must(err)
	return len(entries)
}

func TestScatteredLettersAreAllListedThoughTheStragglersAreBounded(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withBlankCities(1000)
		var even app.LetterFilter
		for offset := 0; offset < 1000; offset += 2 {
			even.IDs = append(even.IDs, fmt.Sprintf("%s:0:%d", cities, offset))
		}
		_, err := stream.Discard(w.Context(), even)
		w.must(err)
		w.equal("letters listed", len(w.listed(app.LetterFilter{})), 500)
		w.equal("stragglers", w.stragglers(), 200)
	})
}

func TestRunPassesTheLettersThatACommandResolvedBeforeItWasKilled(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withBlankCities(3)
		for _, m := range w.broker.Messages(cities) {
			w.must(w.store.Record(w.Context(), handbookGroup, []ledger.Entry{ledger.Resolve(m.Origin(), event.Discarded)}))
		}
		w.equal("before", w.waitingAndRead(), []int{0, 3})
		w.run(stream)
		w.pass(time.Minute)
		w.equal("after", w.waitingAndRead(), []int{0, 0})
	})
}

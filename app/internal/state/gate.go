package state

import (
	"context"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/ports"
)

// Gate is the one check that Run and every command pass before they use a store. They get the
// stream's decoder only from it, since a declared dimension has none until its table is known.
type Gate[R any] struct {
	Stream source.Stream
	Store  ports.Store
	// Decoder is called once the store has passed.
	Decoder func(context.Context) (source.Decoder[R], error)

	// passed is nil unless the last check passed.
	passed atomic.Pointer[source.Source[R]]
}

// Check returns the stream's source if its names can work, and its store is migrated and fits.
func (g *Gate[R]) Check(ctx context.Context) (source.Source[R], error) {
	src, err := g.check(ctx)
	switch {
	case err == nil:
		g.passed.Store(&src)
	case ctx.Err() == nil: // A caller that gave up has learnt nothing of the store.
		g.passed.Store(nil)
	}
	return src, err
}

func (g *Gate[R]) check(ctx context.Context) (source.Source[R], error) {
	if err := g.Stream.Check(); err != nil {
		return source.Source[R]{}, err
	}
	if err := g.Store.CheckShape(ctx); err != nil {
		return source.Source[R]{}, err
	}
	decoder, err := g.Decoder(ctx)
	return source.Source[R]{Stream: g.Stream, Decoder: decoder}, err
}

// Pass is Check, unless the last one passed.
func (g *Gate[R]) Pass(ctx context.Context) (source.Source[R], error) {
	if src := g.passed.Load(); src != nil {
		return *src, nil
	}
	return g.Check(ctx)
}

// Open reports whether the last check passed.
func (g *Gate[R]) Open() bool { return g.passed.Load() != nil }

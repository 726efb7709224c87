package state

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// Gate is the one check that Run and every command pass before they use a store. They get the
// stream's decoder only from it, since a declared dimension has none until its table is known.
type Gate[R any] struct {
	Stream source.Stream
	Store  ports.Store
	// Sections are the definitions that the stream answers for, its own first, without what the store adds.
	Sections []definition.Section
	// Decoder is called once the store has passed. It also returns the Source's Columns.
	Decoder func(context.Context) (source.Decoder[R], string, error)
	// ValidFor is how long a check that passed lets batches through.
	ValidFor time.Duration

	// last is nil unless the last check passed.
	last atomic.Pointer[Pass[R]]
}

// Identity is what this process takes its copy to be, beside what the store has recorded.
type Identity struct {
	Sections []definition.Section
	Place    string
	Records  definition.Records
}

// Record returns the stream's own.
func (id Identity) Record() definition.Record { return id.Records.Of(id.Sections[0].Name) }

// Owner returns the copy as its group knows it.
func (id Identity) Owner() definition.Owner {
	return definition.Owner{Copy: id.Record().Copy, Place: id.Place}
}

// Pass is what a check that passed has found.
type Pass[R any] struct {
	Identity
	Source source.Source[R]
	// began and at are when the check began and ended.
	began, at time.Time
}

// Identify reads both definitions, and compares nothing. A store that is not migrated has no record.
func (g *Gate[R]) Identify(ctx context.Context) (Identity, error) {
	if err := g.Stream.Check(); err != nil {
		return Identity{}, err
	}
	description, err := g.Store.Describe(ctx)
	if err != nil {
		return Identity{}, err
	}
	records, err := g.Store.Definitions(ctx)
	if err != nil && !errors.Is(err, ports.ErrNotMigrated) {
		return Identity{}, err
	}
	own := NewSection(g.Sections[0].Name, description.Definition, g.Sections[0].Definition)
	return Identity{Sections: append([]definition.Section{own}, g.Sections[1:]...), Place: description.Place, Records: records}, nil
}

// Compare returns a *definition.Mismatch if the store has recorded another definition. That comes
// before any other fault of the store, which the wrong definition may be the cause of.
func (g *Gate[R]) Compare(ctx context.Context) (Identity, error) {
	id, err := g.Identify(ctx)
	if err != nil {
		return Identity{}, err
	}
	return id, id.Records.Check(id.Sections)
}

// Look is Check for a command that only shows what is there. It needs no decoder, and lets a
// program pass that lacks only the Go code of another.
func (g *Gate[R]) Look(ctx context.Context) error {
	_, err := g.Compare(ctx)
	if mismatch, ok := errors.AsType[*definition.Mismatch](err); ok && mismatch.OnlyGoCode() {
		return nil // Its shape would be held to tables that only this program expects.
	}
	if err != nil {
		return err
	}
	return g.Store.CheckShape(ctx)
}

// Check passes if the stream's names can work, its definition is the copy's, and its store is
// migrated and fits.
func (g *Gate[R]) Check(ctx context.Context) (Pass[R], error) {
	pass, err := g.check(ctx)
	last := g.last.Load()
	switch {
	case last != nil && pass.began.Before(last.began): // A later check has passed meanwhile.
	case err == nil:
		g.last.Store(&pass)
	case ctx.Err() == nil: // A caller that gave up has learnt nothing of the store.
		g.last.Store(nil)
	}
	return pass, err
}

func (g *Gate[R]) check(ctx context.Context) (Pass[R], error) {
	began, _ := ports.RoundOf(ctx)
	id, err := g.Compare(ctx)
	if err != nil {
		return Pass[R]{began: began}, err
	}
	src, err := g.Fit(ctx)
	return Pass[R]{Identity: id, Source: src, began: began, at: time.Now()}, err
}

// Fit is the part of Check that is about the tables.
func (g *Gate[R]) Fit(ctx context.Context) (source.Source[R], error) {
	if err := g.Store.CheckShape(ctx); err != nil {
		return source.Source[R]{}, err
	}
	decoder, columns, err := g.Decoder(ctx)
	return source.Source[R]{Stream: g.Stream, Decoder: decoder, Columns: columns}, err
}

// Recheck is Check, unless one has just passed. So neither a long command nor a process that was
// frozen goes on writing under a definition that has been replaced.
func (g *Gate[R]) Recheck(ctx context.Context) (Pass[R], error) {
	if pass := g.last.Load(); pass != nil && time.Since(pass.at) < g.ValidFor {
		return *pass, nil
	}
	return g.Check(ctx)
}

// CheckSince is Check, unless one that began after t has passed.
func (g *Gate[R]) CheckSince(ctx context.Context, t time.Time) (Pass[R], error) {
	if pass := g.last.Load(); pass != nil && pass.began.After(t) {
		return *pass, nil
	}
	return g.Check(ctx)
}

// Last returns the last check if it passed, or else nil.
func (g *Gate[R]) Last() *Pass[R] { return g.last.Load() }

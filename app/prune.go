package app

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// offsetsPerPrune bounds the entries that are held at a time.
const offsetsPerPrune = 10_000

// pruneLedger forgets what was decided about the events that Kafka no longer has. An entry that
// resolves a letter stays for as long as that letter does.
func (s *Stream[R]) pruneLedger(ctx context.Context) error {
	all, err := s.names.Bounds(ctx)
	if err != nil {
		return err
	}
	p := pruning[R]{Stream: s}
	for _, bounds := range all {
		if err := p.prune(ctx, bounds); err != nil {
			return err
		}
	}
	return nil
}

type pruning[R any] struct {
	*Stream[R]
	// kept are the letters that the dead-letter topic holds. It is nil until they are needed.
	kept *letters.Set
}

func (p *pruning[R]) prune(ctx context.Context, bounds event.Span) error {
	rest := ledger.Range{Topic: bounds.Partition.Topic, Partition: bounds.Partition.Index, Last: bounds.To - 1}
	for rest.First <= rest.Last {
		extents, err := p.state.Extents(ctx, []ledger.Range{rest}, ledger.DecisionKinds()...)
		if err != nil || len(extents) == 0 {
			return err
		}
		window := extents[0]
		window.Last = min(window.Last, window.First+offsetsPerPrune-1)
		if err := p.pruneWindow(ctx, window, bounds); err != nil {
			return err
		}
		rest.First = window.Last + 1
	}
	return nil
}

func (p *pruning[R]) pruneWindow(ctx context.Context, window ledger.Range, bounds event.Span) error {
	entries, err := p.state.EntriesIn(ctx, []ledger.Range{window}, ledger.DecisionKinds()...)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e ledger.Entry) bool { return e.Kind == ledger.Letter }) {
		if err := p.readLetters(ctx); err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e ledger.Entry) bool { return e.Kind == ledger.Letter && p.kept.Has(e.Origin) })
	}
	if len(entries) == 0 {
		return nil
	}

	held := map[event.Origin]bool{}
	span := event.Span{Partition: bounds.Partition, From: max(window.First, bounds.From), To: window.Last + 1}
	err = p.names.ReadMessages(ctx, []event.Span{span}, &source.Meter{}, func(_ event.Partition, messages []event.Message) error {
		for _, m := range messages {
			held[m.Origin()] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	var gone []ledger.Key
	for _, entry := range entries {
		if !held[entry.Origin] {
			gone = append(gone, entry.Key)
		}
	}
	return p.state.Forget(ctx, gone...)
}

func (p *pruning[R]) readLetters(ctx context.Context) error {
	if p.kept != nil {
		return nil
	}
	p.kept = &letters.Set{}
	return unlessNoTopic(p.letters.All(ctx, &source.Meter{}, func(letter event.Letter) error {
		p.kept.Add(letter.ID())
		return nil
	}))
}

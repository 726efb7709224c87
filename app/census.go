package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

const (
	// restPerEntity keeps the counting of a large copy to a small part of the time, up to maxCensusRest.
	restPerEntity = 20 * time.Microsecond
	maxCensusRest = 40 * time.Second
	// restPerLook does the same for a store that is slow to answer, up to the time between chores.
	restPerLook = 50
	// lastCensusWithin bounds the count that a stream makes as it stops.
	lastCensusWithin = time.Second
)

// keepCensus notices a copy that has lost rows, and asks for an audit. Nothing is ever deleted, so
// the number of entities does not fall, and a row that was stored stays. Such a witness shows a
// loss that new entities make up for.
func (s *Stream[R]) keepCensus(ctx context.Context) {
	var (
		// checked was there at the last look, and fresh has been stored since.
		checked, fresh *R
		looked         time.Time
		took           time.Duration
	)
	for task.AwaitRound(ctx, s.settings.CheckEvery) {
		if fresh == nil {
			fresh = s.loop.TakeWitness()
		}
		rest := checksPerChore * s.settings.CheckEvery
		if fresh != nil {
			rest = min(rest, restPerLook*took)
		}
		rest = max(rest, min(time.Duration(s.counted.Load())*restPerEntity, maxCensusRest))
		if time.Since(looked) < rest || s.gate.Last() == nil {
			continue
		}
		looked = time.Now()
		err := s.lookForLoss(ctx, checked, fresh)
		took = time.Since(looked)
		if err != nil {
			continue // The store's watcher reports an outage.
		}
		checked = cmp.Or(fresh, checked)
		fresh = nil
	}

	if cmp.Or(fresh, s.loop.TakeWitness()) != nil && s.gate.Last() != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCensusWithin)
		defer cancel()
		_, _ = s.takeCensus(ctx) // The last count still holds.
	}
}

func (s *Stream[R]) lookForLoss(ctx context.Context, checked, fresh *R) error {
	if s.loop.Leads() && (fresh != nil || !s.censusHolds(ctx)) {
		if fell, err := s.takeCensus(ctx); fell || err != nil {
			return err
		}
	}
	if fresh == nil {
		return nil
	}
	keys := []audit.Key{s.handler.Key(fresh), s.handler.Key(cmp.Or(checked, fresh))}
	keys = slices.Compact(keys)
	rows, err := s.handler.Rows(ctx, keys)
	if err != nil || len(rows) == len(keys) {
		return err
	}
	return s.askForAudit(ctx, 0)
}

// censusHolds spares an idle copy a census of its own.
func (s *Stream[R]) censusHolds(ctx context.Context) bool {
	had, entities, err := s.compareCensus(task.InRound(ctx, s.settings.CheckEvery))
	return err == nil && had == entities
}

// compareCensus returns the number of entities that was last recorded, and that of now.
func (s *Stream[R]) compareCensus(ctx context.Context) (had, entities int64, err error) {
	entries, err := s.state.Entries(ctx, ledger.Census)
	if err != nil {
		return 0, 0, err
	}
	entities, err = s.countEntities(ctx)
	return ledger.Entities(entries), entities, err
}

// takeCensus records the number of entities, and asks for an audit if it has fallen.
func (s *Stream[R]) takeCensus(ctx context.Context) (fell bool, err error) {
	had, entities, err := s.compareCensus(ctx)
	if err != nil || entities == had {
		return false, err
	}
	if entities < had {
		if err := s.askForAudit(ctx, had); err != nil {
			return false, err
		}
	}
	return entities < had, s.state.Record(ctx, ledger.CountEntities(entities))
}

func (s *Stream[R]) countEntities(ctx context.Context) (int64, error) {
	var entities int64
	for _, topic := range s.Topics() {
		rows, err := s.handler.Count(ctx, topic)
		if err != nil {
			return 0, err
		}
		entities += rows
	}
	s.counted.Store(entities)
	return entities, nil
}

// askForAudit is for a copy that has lost rows. had is how many entities it had, if that is known.
func (s *Stream[R]) askForAudit(ctx context.Context, had int64) error {
	s.reporter.Log.WarnContext(ctx, "the copy has lost rows")
	return s.updateHistory(ctx, func(h *audit.History) {
		h.Asked++
		h.Had = max(h.Had, had)
	})
}

// updateHistory changes what the store remembers of the copy's audits.
func (s *Stream[R]) updateHistory(ctx context.Context, change func(*audit.History)) error {
	return state.UpdateHistory(ctx, s.state.Store, s.section(), change)
}

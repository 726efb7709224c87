package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// rowsPerRead is small, since a row may be far larger than its event.
const rowsPerRead = 32

// endOfTime is the frontier of an event that is out of turn: it follows every row.
var endOfTime = time.Unix(1<<40, 0)

// Write implements batch.Writer.
func (h *Handler[R]) Write(ctx context.Context, b batch.Batch[R]) (batch.Result[R], error) {
	schema, err := h.Store.Schema(ctx)
	if err != nil {
		return batch.Result[R]{}, err
	}
	held, err := h.frontiers.hold(b.Spans)
	if err != nil {
		return batch.Result[R]{}, err
	}
	defer h.frontiers.release(held)
	w := write[R]{Handler: h, Batch: b, rule: schema.Rule(), held: held}
	// This is done once, or after a refusal the batch would take its own inserts for newer rows.
	if err := w.lookUp(ctx); err != nil {
		return batch.Result[R]{}, err
	}
	return b.Settle(ctx, func(events []*source.Event[R]) (batch.Result[R], error) { return w.try(ctx, events) })
}

// write is one batch on its way into the table.
type write[R dimension.Row] struct {
	*Handler[R]
	batch.Batch[R]
	rule dimension.Rule
	// held has the frontiers of a consumed batch's partitions.
	held held
	// stored has the stamps that were looked up. It is nil if no event needed one.
	stored dimension.Stamps
	// tied has each replayed event that ranks level with the row, and whether that row is its own.
	tied map[*source.Event[R]]bool
}

// offer returns e as the domain takes it. A replayed event may precede the row's, so its time
// must not lower a version.
func (w *write[R]) offer(e *source.Event[R]) dimension.Offer {
	offer := dimension.Offer{Key: e.Row.Key(), Stamp: e.Row.Stamp(), Frontier: endOfTime, Recent: e.Recent}
	if w.Purpose == batch.Consume {
		offer.OwnTime = !e.Meta.TimeFromKafka
		frontier := w.held[e.Message.Partition]
		offer.Frontier = frontier.At(e.Message.Offset)
		offer.Unseen = e.Message.Offset >= frontier.firstUnseen
	}
	if !e.At.IsZero() {
		offer.UpsertedAt = e.At
	}
	return offer
}

func (w *write[R]) lookUp(ctx context.Context) (err error) {
	if w.Purpose == batch.Consume && w.rule.ByVersion { // The table itself keeps the winner.
		return nil
	}
	var keys []dimension.Key
	for _, e := range w.Events {
		if e.Storable() && (w.Purpose != batch.Consume || w.held[e.Message.Partition].NeedsLookUp(e.Message.Offset, w.offer(e))) {
			keys = append(keys, e.Row.Key())
		}
	}
	if len(keys) == 0 {
		return nil
	}
	w.stored, err = w.Store.Stamps(ctx, keys)
	if err != nil {
		return err
	}
	if w.stored == nil {
		w.stored = dimension.Stamps{}
	}
	if w.Purpose == batch.Replay {
		return w.findTies(ctx)
	}
	return nil
}

// findTies reads the rows that rank level with a replayed event. Out of turn, the event must not
// replace another's row, and its own is inserted again for a materialized view that refused it.
func (w *write[R]) findTies(ctx context.Context) error {
	ties := map[dimension.Key][]int{}
	var keys []dimension.Key
	for i, e := range w.Events {
		if row, exists := w.stored[e.Row.Key()]; exists && e.Storable() && w.rule.Compare(row, e.Row.Stamp()) == 0 {
			ties[e.Row.Key()] = append(ties[e.Row.Key()], i)
			keys = append(keys, e.Row.Key())
		}
	}
	forms, err := source.StoredForms(ctx, w.Events, w.AsStored)
	if err != nil {
		return err
	}
	w.tied = map[*source.Event[R]]bool{}
	for some := range slices.Chunk(keys, rowsPerRead) {
		rows, err := w.Store.Latest(ctx, some...)
		if err != nil {
			return err
		}
		for i := range rows {
			for _, j := range ties[rows[i].Key()] {
				offered := w.Fingerprint(forms[j], 0)
				w.tied[w.Events[j]] = w.Fingerprint(&rows[i], offered.Omitted) == offered
			}
		}
	}
	return nil
}

// try inserts each entity's winner, or returns batch.Refusals.
func (w *write[R]) try(ctx context.Context, events []*source.Event[R]) (batch.Result[R], error) {
	offers := make([]dimension.Offer, len(events))
	for i, e := range events {
		offers[i] = w.offer(e)
	}
	plan := w.plan(events, offers)
	rows, err := w.rows(events, plan)
	if err != nil {
		return batch.Result[R]{}, err
	}
	if err := w.insert(ctx, rows, plan); err != nil {
		return batch.Result[R]{}, err
	}

	for i, e := range events {
		e.Outcome = plan.Steps[i].Outcome
	}
	result := batch.Result[R]{Rows: len(plan.Winners), LookedUp: w.stored != nil}
	result.NoteAnomaly(event.AnomalyOutranked, events, plan.Lowering)
	result.Frontiers = w.held.pass(func(i int) int32 { return events[i].Message.Partition }, offers, plan.Steps)
	return result, nil
}

func (w *write[R]) plan(events []*source.Event[R], offers []dimension.Offer) dimension.Plan {
	if w.Purpose == batch.Repair || w.Purpose == batch.Overwrite {
		return w.rule.PlanRepairs(offers, w.stored, w.Purpose == batch.Overwrite)
	}
	plan := w.rule.Plan(offers, w.stored)
	if len(w.tied) == 0 {
		return plan
	}
	for i, e := range events {
		if _, tied := w.tied[e]; tied {
			plan.Steps[i].Outcome = event.Stale
		}
	}
	plan.Winners = slices.DeleteFunc(plan.Winners, func(i int) bool {
		own, tied := w.tied[events[i]]
		return tied && !own
	})
	return plan
}

// rows returns each event's row with the time that it is stored with. The events keep their own,
// since another try may plan otherwise.
func (w *write[R]) rows(events []*source.Event[R], plan dimension.Plan) ([]R, error) {
	rows := make([]R, len(events))
	refused := batch.Refusals{}
	for i, e := range events {
		rows[i] = e.Row
		at := plan.Steps[i].At
		if at.IsZero() || at.Equal(e.Row.Stamp().UpsertedAt) {
			continue
		}
		w.Store.SetTime(&rows[i], at.UTC())
		if !rows[i].Stamp().UpsertedAt.Equal(at) {
			refused[i] = event.Defectf(event.CodeStoreRefused, "its Stamp's time is not the field that the table stores, so it cannot be made later")
		}
	}
	if len(refused) > 0 {
		return nil, refused
	}
	return rows, nil
}

func (w *write[R]) insert(ctx context.Context, rows []R, plan dimension.Plan) (err error) {
	if len(plan.Winners) == 0 {
		return nil
	}
	if w.DryRun {
		refused, err := w.screen(ctx, rows)
		if len(refused) > 0 {
			return batch.Refusals(refused)
		}
		return err
	}

	ctx, end := w.Reporter.Span(ctx, "insert")
	defer func() { end(err) }()
	for winners := range slices.Chunk(plan.Winners, w.BatchSize) {
		err := w.Store.Insert(ctx, batch.Pick(rows, winners))
		if batch.IsRefusal(err) {
			return w.findRefused(ctx, rows, plan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

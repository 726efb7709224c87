package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// send publishes a wave at a time, and leaves out the later events of an aggregate
// whose event failed.
func (r *Relay) send(ctx context.Context, waiting []ports.Waiting) (result ports.Dispatched, outage error) {
	aggregates := make([]uuid.UUID, len(waiting))
	traces := make([]event.Trace, len(waiting))
	for i := range waiting {
		aggregates[i] = waiting[i].AggregateID
		traces[i] = waiting[i].Trace
	}
	var failure error
	ctx, end := r.Reporter.Span(ctx, "publish", traces...)
	defer func() { end(cmp.Or(failure, ctx.Err())) }()

	held := map[uuid.UUID]bool{}
	for _, wave := range event.Waves(aggregates) {
		wave = slices.DeleteFunc(wave, func(i int) bool { return held[aggregates[i]] })
		if len(wave) == 0 || ctx.Err() != nil {
			break
		}
		messages := make([]event.Message, len(wave))
		for n, i := range wave {
			w := &waiting[i]
			w.Topic = cmp.Or(w.Topic, r.Topic)
			messages[n] = w.Message(w.MessageID)
		}

		for n, err := range r.publish(ctx, messages) {
			w := &waiting[wave[n]]
			if err == nil {
				result.Sent = append(result.Sent, w.Seq)
				continue
			}
			err = fmt.Errorf("publish %s %s version %d to %s: %w", w.AggregateType, w.AggregateID, w.Version, w.Topic, err)
			failure = cmp.Or(failure, err)
			if !r.concernsOnly(w, err) {
				outage = err
			}
			held[w.AggregateID] = true
			result.Held = append(result.Held, ports.Hold{Seq: w.Seq, For: r.Retry.After(w.Failures), Reason: err.Error()})
		}
	}
	return result, outage
}

// publish puts messages in their envelopes. One that does not fit counts as rejected.
func (r *Relay) publish(ctx context.Context, messages []event.Message) []error {
	if r.Envelope == nil {
		return r.Publisher.Publish(ctx, messages)
	}
	var (
		errs    = make([]error, len(messages))
		wrapped []event.Message
		indexes []int
		logged  sync.Once
	)
	for i, m := range messages {
		if m, err := r.wrap(ctx, m, &logged); err != nil {
			errs[i] = &unfit{err}
		} else {
			wrapped = append(wrapped, m)
			indexes = append(indexes, i)
		}
	}
	for n, err := range r.Publisher.Publish(ctx, wrapped) {
		errs[indexes[n]] = err
	}
	return errs
}

// wrap turns a panic into an error, since the same event would come again at every start.
func (r *Relay) wrap(ctx context.Context, m event.Message, logged *sync.Once) (_ event.Message, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the envelope panicked: %v", cause)
			logged.Do(func() { r.Reporter.Log.ErrorContext(ctx, "failed", "error", err, "stack", string(debug.Stack())) })
		}
	}()
	return r.Envelope.Wrap(m)
}

// unfit is the error of an event that its envelope refused.
type unfit struct{ error }

func (unfit) Is(target error) bool { return target == ports.ErrRejected }

// concernsOnly reports whether err is about w alone, rather than the broker.
func (r *Relay) concernsOnly(w *ports.Waiting, err error) bool {
	return errors.Is(err, ports.ErrTooLarge) || errors.Is(err, ports.ErrRejected) || errors.Is(err, ports.ErrNoTopic) && w.Topic != r.Topic
}

package progress

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// lateAfter keeps the partitions that flow out of the late backlog, so that only catching up shrinks it.
const lateAfter = time.Minute

// WatchBroker measures lag until ctx ends, and warns of what about the broker could make the copy wrong.
func (t Tracker) WatchBroker(ctx context.Context, reporter task.Reporter, every time.Duration) {
	w := &brokerWatch{Tracker: t, reporter: reporter, sightings: map[event.Partition]*event.Sightings{}}
	reporter.Watch(ctx, ports.DependencyBroker, every, w.check)
}

type brokerWatch struct {
	Tracker
	reporter task.Reporter

	foreign      map[string]bool // the members that were warned of
	warnedTooOld bool
	// sightings are of the partitions in which events wait.
	sightings map[event.Partition]*event.Sightings
}

func (w *brokerWatch) check(ctx context.Context) error {
	w.warnOfForeignMembers(ctx)
	stored, storeErr := w.State.Positions(ctx)

	var failures []error
	for _, topic := range w.Stream.Topics {
		var err error
		if storeErr != nil {
			// Lag must rise when the store is out, and the group's offsets are then all there is.
			stored, err = w.Stream.Log.Committed(ctx, w.Stream.Group, topic.Name)
		}
		var lag ports.LagReport
		if err == nil {
			lag, err = w.topicLag(ctx, topic.Name, stored)
		}
		switch {
		case errors.Is(err, ports.ErrNoTopic), errors.Is(err, ports.ErrTooLarge):
			failures = append(failures, err)
		case err != nil:
			return err
		}
		w.reporter.Observer.Lag(w.reporter.Name, topic.Kind, lag)
	}
	return errors.Join(failures...)
}

func (w *brokerWatch) topicLag(ctx context.Context, topic string, stored event.Positions) (ports.LagReport, error) {
	extent, err := w.Extent(ctx, topic)
	if err != nil {
		return ports.LagReport{}, err
	}
	if len(extent.Bounds) > 0 && extent.Bounds[0].Partition.TopicID == uuid.Nil && !w.warnedTooOld {
		w.warnedTooOld = true
		w.reporter.Log.ErrorContext(ctx, "the broker is too old: it gives no topic ids, so events of a topic that is "+
			"deleted and created again would be missed; pinsync needs Kafka 2.8 or later", "topic", topic)
	}

	now := time.Now()
	for _, bounds := range extent.Bounds {
		w.see(bounds, extent.Open, now)
	}
	spans, err := w.waiting(ctx, extent, stored)
	if err != nil && !errors.Is(err, ports.ErrTooLarge) {
		return ports.LagReport{}, err
	}
	return w.measure(topic, spans, now), err
}

// measure holds a topic's waiting spans against the sightings, and forgets those of its other partitions.
func (w *brokerWatch) measure(topic string, spans []waitingSpan, now time.Time) ports.LagReport {
	var all, late event.Lag
	waiting := map[event.Partition]bool{}
	for _, span := range spans {
		waiting[span.Partition] = true
		since := w.sightingsOf(span.Partition).WaitingSince(span.From, span.stamped)
		all.Add(span.To-span.From, since)
		if now.Sub(since) > lateAfter {
			late.Add(span.To-span.From, since)
		}
	}
	maps.DeleteFunc(w.sightings, func(p event.Partition, _ *event.Sightings) bool { return p.Topic == topic && !waiting[p] })
	return ports.LagReport{Oldest: all.Oldest, Late: late.Offsets}
}

// see notes where a partition ends, counting what an open transaction hides.
func (w *brokerWatch) see(bounds event.Span, transactions []ports.OpenTransaction, now time.Time) {
	for _, open := range transactions {
		if open.Hidden.Partition == bounds.Partition {
			bounds.To = max(bounds.To, open.Hidden.To)
		}
	}
	w.sightingsOf(bounds.Partition).See(bounds.To, now)
}

func (w *brokerWatch) sightingsOf(partition event.Partition) *event.Sightings {
	if w.sightings[partition] == nil {
		w.sightings[partition] = new(event.Sightings)
	}
	return w.sightings[partition]
}

func (w *brokerWatch) warnOfForeignMembers(ctx context.Context) {
	members, err := w.Stream.Log.Members(ctx, w.Stream.Group)
	if err != nil {
		return // measuring lag reports an outage
	}
	foreign := map[string]bool{}
	for _, member := range members {
		foreign[member.ID] = member.Foreign
		if member.Foreign && !w.foreign[member.ID] {
			w.reporter.Anomaly(ctx, event.AnomalyForeignMember, 1, "group", w.Stream.Group, "client_id", member.ClientID, "host", member.Host)
		}
	}
	w.foreign = foreign
}

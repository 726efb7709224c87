package consume

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// brokerWatch measures lag, and warns of what about the broker could make the copy wrong.
type brokerWatch struct {
	progress progress.Tracker
	reporter observe.Reporter

	foreign      map[string]bool // the members that were warned of
	warnedTooOld bool
	// unreadable says since when a topic's next record batch has been too large to read.
	unreadable map[string]time.Time
}

func (w *brokerWatch) check(ctx context.Context) error {
	w.warnOfForeignMembers(ctx)

	stored, storeErr := w.progress.Stored(ctx)
	var failures []error
	unreadable := map[string]time.Time{}
	for _, topic := range w.progress.Topics {
		var err error
		if storeErr != nil {
			// Lag must rise when the store is out, and the group's offsets are then all there is.
			stored, err = w.progress.Log.Committed(ctx, w.progress.Group, topic.Name)
		}
		var lag progress.Lag
		if err == nil {
			lag, err = w.lag(ctx, topic.Name, stored)
		}
		switch {
		case errors.Is(err, ports.ErrNoTopic):
			failures = append(failures, err)
		case errors.Is(err, ports.ErrTooLarge):
			lag.Oldest = cmp.Or(w.unreadable[topic.Name], time.Now())
			failures, unreadable[topic.Name] = append(failures, err), lag.Oldest
		case err != nil:
			return err
		}
		w.reporter.Observer.Lag(w.reporter.Name, topic.Kind, lag.Oldest)
	}
	w.unreadable = unreadable
	return errors.Join(failures...)
}

func (w *brokerWatch) lag(ctx context.Context, topic string, stored event.Positions) (progress.Lag, error) {
	extent, err := w.progress.Extent(ctx, topic)
	if err != nil {
		return progress.Lag{}, err
	}
	if len(extent.Bounds) > 0 && extent.Bounds[0].Partition.TopicID == uuid.Nil && !w.warnedTooOld {
		w.warnedTooOld = true
		w.reporter.Log.ErrorContext(ctx, "the broker is too old: it gives no topic ids, so events of a topic that is "+
			"deleted and created again would be missed; pinsync needs Kafka 2.8 or later", "topic", topic)
	}
	return w.progress.Lag(ctx, extent, stored)
}

func (w *brokerWatch) warnOfForeignMembers(ctx context.Context) {
	directory, ok := w.progress.Log.(ports.GroupDirectory)
	if !ok {
		return
	}
	members, err := directory.Members(ctx, w.progress.Group)
	if err != nil {
		return // measuring lag reports an outage
	}
	foreign := map[string]bool{}
	for _, member := range members {
		if foreign[member.ID] = member.Foreign; member.Foreign && !w.foreign[member.ID] {
			w.reporter.Anomaly(ctx, event.AnomalyForeignMember, 1, "group", w.progress.Group, "client_id", member.ClientID, "host", member.Host)
		}
	}
	w.foreign = foreign
}

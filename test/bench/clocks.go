package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A clock returns the time of an event that is made now, or zero for none.
type clock func(now time.Time, developer int, version int64) time.Time

func rising(now time.Time, _ int, _ int64) time.Time { return now }

// skewed has half of the drafts come from a slow clock, and puts each second version before its draft.
func skewed(now time.Time, developer int, version int64) time.Time {
	if version > 1 {
		return now.Add(-2 * time.Hour)
	}
	return now.Add(-time.Duration(developer%2) * time.Hour)
}

func timeless(time.Time, int, int64) time.Time { return time.Time{} }

// clocks measures what the look-ups cost that a producer's times make necessary.
func (l *lab) clocks(ctx context.Context) error {
	n := l.scaled(developerEvents / 2)
	right, rightErr := l.developersByClock(ctx, "rising times", n, rising)
	wrong, wrongErr := l.developersByClock(ctx, "skewed times", n, skewed)
	none, noneErr := l.developersByClock(ctx, "no time", n, timeless)
	if err := errors.Join(rightErr, wrongErr, noneErr); err != nil {
		return err
	}
	if err := l.compete(ctx, fmt.Sprintf("Clocks: %d new developers, then %[1]d updates", n), right, wrong, none); err != nil {
		return err
	}
	l.ratio("rate, skewed to rising", wrong.rate()/right.rate())
	l.ratio("rate, no time to rising", none.rate()/right.rate())
	return nil
}

// developersByClock makes a contender that reads n drafts, and must replace each with its second version.
func (l *lab) developersByClock(ctx context.Context, name string, n int, at clock) (*contender, error) {
	ids := make([]uuid.UUID, n)
	topic, err := l.fill(ctx, "developers", 2*n, func(topic string, i int) *kgo.Record {
		d := newDeveloper(i % n)
		if i < n {
			ids[i] = d.ID
			d.Status = "Draft"
			d.SourceVersion = 1
		}
		d.ID = ids[i%n]
		d.UpsertedAt = at(d.UpsertedAt, i%n, d.SourceVersion)
		r := d.record(topic)
		if d.UpsertedAt.IsZero() {
			r.Headers = slices.DeleteFunc(r.Headers, func(h kgo.RecordHeader) bool { return h.Key == "CreatedAt" })
		}
		return r
	})
	return l.drainDevelopers(name, topic, 2*n, n), err
}

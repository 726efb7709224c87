package bench

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

const refusedDeveloperEvents = 150_000

// dimensionRefusals drains backlogs of which a constraint refuses a third, beside a clean one.
func (l *lab) dimensionRefusals(ctx context.Context) error {
	n, hotKey := l.scaled(refusedDeveloperEvents), uuid.New()
	clean, err := l.constrainedDevelopers(ctx, "none refused", n, nil)
	if err != nil {
		return err
	}
	spread, err := l.constrainedDevelopers(ctx, "a third refused", n, uuid.New)
	if err != nil {
		return err
	}
	hot, err := l.constrainedDevelopers(ctx, "a third refused, all of one key", n, func() uuid.UUID { return hotKey })
	if err != nil {
		return err
	}
	if err := l.compete(ctx, fmt.Sprintf("Developer: %d events, under a constraint", n), clean, spread, hot); err != nil {
		return err
	}
	l.ratio("rate, to the clean one", spread.rate()/clean.rate(), "at least 0.01")
	l.ratio("rate on one key, to the clean one", hot.rate()/clean.rate(), "at least 0.01")
	return nil
}

// constrainedDevelopers has every third event refused, unless refusedKey is nil.
func (l *lab) constrainedDevelopers(ctx context.Context, name string, n int, refusedKey func() uuid.UUID) (*contender, error) {
	refused := 0
	topic, err := l.fill(ctx, "developers", n, func(topic string, i int) *kgo.Record {
		d := newDeveloper(i)
		if refusedKey != nil && i%3 == 2 {
			d.ID, d.Name, d.SourceVersion = refusedKey(), "Refused", int64(i)
			refused++
		}
		return d.record(topic)
	})
	return l.intoDimension(name, n-refused, func(ctx context.Context, database string) (sample, error) {
		if _, err := l.ClickHouse.Query(ctx, "ALTER TABLE "+database+".dim_developer ADD CONSTRAINT named CHECK Name != 'Refused'"); err != nil {
			return sample{}, err
		}
		group := l.name("group")
		settings, err := l.developerSettings(ctx, database, group, topic)
		if err != nil {
			return sample{}, err
		}
		return l.drain(ctx, settings, group, topic, n)
	}), err
}

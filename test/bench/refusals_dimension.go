package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

const refusedDeveloperEvents = 150_000

// Each of these makes dim_developer refuse a row whose name is 'Refused'.
const (
	byConstraint = "ADD CONSTRAINT named CHECK Name != 'Refused'"
	byExpression = "ADD COLUMN NameCheck UInt8 MATERIALIZED throwIf(Name = 'Refused')"
)

// dimensionRefusals drains backlogs of which the table refuses a third, beside a clean one.
func (l *lab) dimensionRefusals(ctx context.Context) error {
	n, hotKey := l.scaled(refusedDeveloperEvents), uuid.New()
	clean, cleanErr := l.refusedDevelopers(ctx, "none refused", byConstraint, n, nil)
	spread, spreadErr := l.refusedDevelopers(ctx, "a third refused by a constraint", byConstraint, n, uuid.New)
	hot, hotErr := l.refusedDevelopers(ctx, "the same, all of one key", byConstraint, n, func() uuid.UUID { return hotKey })
	failing, failingErr := l.refusedDevelopers(ctx, "a third refused by an expression that fails", byExpression, max(1, n/50), uuid.New)
	if err := errors.Join(cleanErr, spreadErr, hotErr, failingErr); err != nil {
		return err
	}
	if err := l.compete(ctx, fmt.Sprintf("Developer: %d events, and a fiftieth as many for the expression", n), clean, spread, hot, failing); err != nil {
		return err
	}
	l.ratio("rate, to the clean one", spread.rate()/clean.rate())
	l.ratio("rate on one key, to the clean one", hot.rate()/clean.rate())
	l.ratio("rate by an expression, to the clean one", failing.rate()/clean.rate())
	return nil
}

// refusedDevelopers has every third event break the rule, unless refusedKey is nil.
func (l *lab) refusedDevelopers(ctx context.Context, name, rule string, n int, refusedKey func() uuid.UUID) (*contender, error) {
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
		if _, err := l.ClickHouse.Query(ctx, "ALTER TABLE "+database+".dim_developer "+rule); err != nil {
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

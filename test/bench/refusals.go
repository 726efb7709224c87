package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	refusalEvents = 120_000
	refusedName   = "Refused"
)

func (l *lab) handbookRefusals(ctx context.Context) error {
	n := l.scaled(refusalEvents)
	clean, cleanErr := l.refusedCities(ctx, "none refused", n, n+1)
	third, thirdErr := l.refusedCities(ctx, "a third refused", n, 3)
	few, fewErr := l.refusedCities(ctx, "1 in 300 refused", n, 300)
	if err := errors.Join(cleanErr, thirdErr, fewErr); err != nil {
		return err
	}
	if err := l.compete(ctx, fmt.Sprintf("Handbook: %d new cities, of which a CHECK refuses some", n), clean, third, few); err != nil {
		return err
	}
	l.ratio("rate, a third refused to none", third.rate()/clean.rate())
	l.ratio("rate, 1 in 300 refused to none", few.rate()/clean.rate())
	return nil
}

// refusedCities makes a contender that must dead-letter one in every so many of n cities.
func (l *lab) refusedCities(ctx context.Context, name string, n, every int) (*contender, error) {
	topic, err := l.fill(ctx, "cities", n, func(topic string, i int) *kgo.Record {
		c := cityEvent(i, n)
		r := c.record(topic)
		if (i+1)%every == 0 {
			r.Value = bytes.Replace(r.Value, []byte(c.name()), []byte(refusedName), 1)
		}
		return r
	})
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		return l.onChessboard(ctx, topic, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx, "ALTER TABLE chessboard.handbook_cities ADD CHECK (name <> '"+refusedName+"')"); err != nil {
				return sample{}, err
			}
			s, err := l.drain(ctx, c.settings, c.group, topic, n)
			letters, countErr := l.countEvents(ctx, c.topic("HANDBOOK_DLQ"))
			if countErr == nil && letters != n/every {
				countErr = fmt.Errorf("there are %d dead letters, want %d", letters, n/every)
			}
			return s, errors.Join(err, countErr, c.want(ctx, n-n/every, "chessboard.handbook_cities"))
		})
	}}, err
}

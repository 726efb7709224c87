package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const (
	contendedUpdates = 200
	bystanderCities  = 30_000
	projectHeldFor   = 5 * time.Second
)

func (l *lab) contention(ctx context.Context) error {
	visible := l.withHost("an update of their city or country, p99", busyUsers, l.updateAmongUsers)
	n := max(l.scaled(bystanderCities), 100)
	held := l.withHost("the slowest save beside a held project", n, func(ctx context.Context, c *chessboard, h host) (sample, error) {
		return l.saveElsewhere(ctx, c, h, n, projectHeldFor, n+1)
	})
	refused := l.withHost("the slowest save beside refused batches", n, func(ctx context.Context, c *chessboard, h host) (sample, error) {
		return l.saveElsewhere(ctx, c, h, n, 0, 3)
	})
	if err := l.compete(ctx, fmt.Sprintf("Contention: %d users in transactions of 25 to 75 ms; saves among %d renames", busyUsers, n), visible, held, refused); err != nil {
		return err
	}
	l.ratio("seconds until an update is visible", visible.seconds())
	l.ratio("seconds that a save elsewhere waits", max(held.seconds(), refused.seconds()))
	return nil
}

// updateAmongUsers renames the users' city and their country by turns, each after the last was seen.
func (l *lab) updateAmongUsers(ctx context.Context, c *chessboard, h host) (s sample, err error) {
	work := func(ctx context.Context, _ int) error {
		return h.save(ctx, 1, func(pgx.Tx, handbook.Names) error { return pause(ctx, 25*time.Millisecond+rand.N(50*time.Millisecond)) })
	}
	var times []time.Duration
	update := func(ctx context.Context) error {
		for i := range int64(l.scaled(contendedUpdates)) {
			table, topic, record := "cities", c.topic("HANDBOOK_CITIES"), city{1, 2 + i}
			if i%2 == 1 {
				table, topic, record.id = "countries", c.topic("HANDBOOK_COUNTRIES"), 643
			}
			began := time.Now()
			if err := l.kafka.ProduceSync(ctx, record.record(topic)).FirstErr(); err != nil {
				return err
			}
			if err := until(ctx, func() (seen bool, err error) {
				err = c.QueryRow(ctx, "SELECT name = $2 FROM chessboard.handbook_"+table+" WHERE id = $1", record.id, record.name()).Scan(&seen)
				return seen, err
			}); err != nil {
				return err
			}
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		s.took = quantile(times, 0.99)
		return nil
	}
	s.usage, err = l.whileRunning(ctx, c.settings, func(ctx context.Context) error {
		if err := l.warmUp(ctx, c, c.topic("HANDBOOK_CITIES")); err != nil {
			return err
		}
		return amongUsers(ctx, busyUsers, work, update)
	})
	return s, err
}

// saveElsewhere renames n cities, of which a CHECK refuses one in every so many, while the
// project of city 1 is held. It times the slowest save in the others.
func (l *lab) saveElsewhere(ctx context.Context, c *chessboard, h host, n int, hold time.Duration, every int) (s sample, err error) {
	if err := c.prepare(ctx, "ALTER TABLE chessboard.handbook_cities ADD CHECK (name <> '"+refusedName+"')"); err != nil {
		return s, err
	}
	topic, renames := c.topic("HANDBOOK_CITIES"), make([]*kgo.Record, n)
	for i := range renames {
		renamed := city{int64(i + 1), 2}
		if renames[i] = renamed.record(topic); (i+1)%every == 0 {
			renames[i].Value = bytes.Replace(renames[i].Value, []byte(renamed.name()), []byte(refusedName), 1)
		}
	}
	slowest := make([]time.Duration, busyUsers)
	work := func(ctx context.Context, user int) error {
		id, began := 2+rand.Int64N(int64(n-1)), time.Now()
		err := h.save(ctx, id, func(tx pgx.Tx, names handbook.Names) error { return insertProject(ctx, tx, id, names) })
		slowest[user] = max(slowest[user], time.Since(began))
		return errors.Join(err, pause(ctx, 50*time.Millisecond))
	}
	rename := func(ctx context.Context) error {
		err := pgx.BeginFunc(ctx, c, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "SELECT FROM chessboard.projects WHERE city_id = 1 AND $1 FOR UPDATE", hold > 0)
			return errors.Join(err, l.kafka.ProduceSync(ctx, renames...).FirstErr(), pause(ctx, hold))
		})
		return errors.Join(err, l.awaitCommitted(ctx, c.group, topic, 1+n))
	}
	s.usage, err = l.whileRunning(ctx, c.settings, func(ctx context.Context) error {
		if err := l.warmUp(ctx, c, topic); err != nil {
			return err
		}
		return amongUsers(ctx, busyUsers, work, rename)
	})
	s.took = slices.Max(slowest)
	return s, errors.Join(err, c.want(ctx, n-n/every, "chessboard.handbook_cities WHERE replica_version = 2"),
		c.want(ctx, 0, "chessboard.projects AS p JOIN chessboard.handbook_cities AS c ON c.id = p.city_id WHERE p.city_name <> c.name"))
}

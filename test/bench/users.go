package bench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const busyUsers = 12

// seedPlaces stores the country and the regions of every city.
const seedPlaces = `
	INSERT INTO chessboard.handbook_countries (id, name, replica_version) VALUES (643, 'Россия', 1);
	INSERT INTO chessboard.handbook_currencies (id, name, replica_version) VALUES (643, 'Рубль', 1);
	INSERT INTO chessboard.handbook_regions (id, name, last_event_at) SELECT generate_series(1, 5000), 'Татарстан', now()`

// topic returns the run's PINSYNC_<name>_TOPIC.
func (c *chessboard) topic(name string) string {
	for _, setting := range c.settings {
		if topic, ok := strings.CutPrefix(setting, "PINSYNC_"+name+"_TOPIC="); ok {
			return topic
		}
	}
	return ""
}

// host is a program that saves projects through the write path.
type host struct {
	pool  *pgxpool.Pool
	store *postgres.Store
}

// withHost seeds so many cities, with a project in each, and calls measure.
func (l *lab) withHost(name string, cities int, measure func(context.Context, *chessboard, host) (sample, error)) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		topic, err := l.newTopic(ctx, "cities")
		if err != nil {
			return sample{}, err
		}
		return l.onChessboard(ctx, topic, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx, seedPlaces, seedCities(cities), seedProjects(cities, cities), "ANALYZE"); err != nil {
				return sample{}, err
			}
			cfg, err := pgxpool.ParseConfig(c.dsn)
			if err != nil {
				return sample{}, err
			}
			cfg.MaxConns = busyUsers + 1
			pool, err := pgxpool.NewWithConfig(ctx, cfg)
			if err != nil {
				return sample{}, err
			}
			defer pool.Close()
			db := postgres.FromPool(pool)
			s, err := measure(ctx, c, host{pool, postgres.NewStore(db, nil, postgres.Config{})})
			return s, errors.Join(err, db.Close())
		})
	}}
}

// save checks the references of a project in a city, and then calls write.
func (h host) save(ctx context.Context, cityID int64, write func(pgx.Tx, handbook.Names) error) error {
	refs := handbook.References{CountryID: 643, RegionID: city{id: cityID}.regionID(), CityID: cityID, CurrencyID: 643}
	return pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error {
		names, err := app.Resolve(ctx, h.store.JoinPgx(tx), refs, handbook.References{})
		if err != nil {
			return err
		}
		return write(tx, names)
	})
}

func insertProject(ctx context.Context, tx pgx.Tx, cityID int64, names handbook.Names) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO chessboard.projects (id, developer_id, name, country_id, region_id, region_name, city_id, city_name)
		VALUES (gen_random_uuid(), gen_random_uuid(), 'ЖК Прибрежный', 643, $1, $2, $3, $4)`,
		city{id: cityID}.regionID(), names.Region, cityID, names.City)
	return err
}

// amongUsers calls during while so many users each repeat work, back to back.
func amongUsers(ctx context.Context, users int, work func(ctx context.Context, user int) error, during func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	busy, stop := context.WithCancel(ctx)
	defer stop()
	for user := range users {
		group.Go(func() error {
			for busy.Err() == nil {
				if err := work(ctx, user); err != nil {
					return fmt.Errorf("a user: %w", err)
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer stop()
		return during(ctx)
	})
	return group.Wait()
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

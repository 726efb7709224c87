package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func (h testHost) awaitWaiting(t *testing.T, n int) {
	t.Helper()
	h.eventually(t, fmt.Sprint("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' HAVING count(*) = ", n))
}

func TestASaveQueuesBehindAWriterThatWaits(t *testing.T) {
	type saver func(context.Context, *consumer, pgx.Tx) (string, error)
	var (
		resolve saver = func(ctx context.Context, c *consumer, tx pgx.Tx) (string, error) {
			names, err := app.Resolve(ctx, c.store.JoinPgx(tx), inKazan, handbook.References{})
			return names.City, err
		}
		afterAWrite saver = func(ctx context.Context, c *consumer, tx pgx.Tx) (string, error) {
			if _, err := tx.Exec(ctx, "UPDATE chessboard.handbook_countries SET name = name"); err != nil {
				return "", err
			}
			return resolve(ctx, c, tx)
		}
		check saver = func(ctx context.Context, c *consumer, tx pgx.Tx) (string, error) {
			city, err := app.CheckReference(ctx, c.store.JoinPgx(tx), kazan().Key())
			return city.Name, err
		}
		function saver = func(ctx context.Context, _ *consumer, tx pgx.Tx) (name string, err error) {
			err = tx.QueryRow(ctx, "SELECT city_name FROM chessboard.pinsync_lock_names(16, $1)", kazan().ID).Scan(&name)
			return name, err
		}
		released saver = func(ctx context.Context, _ *consumer, tx pgx.Tx) (name string, err error) {
			err = tx.QueryRow(ctx, "SELECT name FROM chessboard.handbook_cities FOR SHARE").Scan(&name)
			return name, err
		}
	)
	for name, pair := range map[string][2]saver{
		"Resolve": {resolve, resolve}, "Resolve after a write": {resolve, afterAWrite}, "CheckReference": {check, check},
		"the function": {resolve, function}, "after a plain share lock": {released, resolve},
	} {
		t.Run(name, func(t *testing.T) {
			c, ctx := newConsumer(t), t.Context()
			first := c.hold(t, "SELECT")
			_, err := pair[0](ctx, c, first)
			must(t, err)

			var others errgroup.Group
			others.Go(func() error {
				return c.store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
					renamed := kazan()
					renamed.Name = "Qazan"
					limitErr := tx.LimitLockWaits(ctx, time.Hour)
					_, lockErr := tx.Lock(ctx, handbook.Ceilings{renamed.Key(): handbook.NoCeiling})
					return errors.Join(limitErr, lockErr, tx.Write(ctx, nil, []handbook.Record{renamed}, handbook.NotOlder))
				})
			})
			c.awaitWaiting(t, 1)
			var seen string
			others.Go(func() error {
				return pgx.BeginFunc(ctx, c.pool, func(tx pgx.Tx) (err error) {
					seen, err = pair[1](ctx, c, tx)
					return err
				})
			})
			c.awaitWaiting(t, 2)
			_, err = pair[0](ctx, c, first) // Who has the lock does not queue again.
			must(t, errors.Join(err, first.Commit(ctx), others.Wait()))
			if seen != "Qazan" {
				t.Errorf("the later save saw %s", seen)
			}
		})
	}
}

func TestEachRecordIsLockedByItsOwnCeiling(t *testing.T) {
	store, db := newStore(t)
	ceilings := map[handbook.Key]int64{{Kind: handbook.City, ID: 5}: 9} // not stored
	for id, ceiling := range map[int64]int64{2: 4, 10: 5, 11: 4, 300: 6, 1 << 40: 0} {
		city := kazan()
		city.ID, city.Version = id, 5
		must(t, insert(t, store, city))
		ceilings[city.Key()] = ceiling
	}
	must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		must(t, tx.LimitLockWaits(ctx, time.Minute))
		heads, err := tx.Lock(ctx, ceilings)
		must(t, err)
		var free string
		err = db.QueryRowContext(ctx, `SELECT array_agg(id ORDER BY id)::text
			FROM (SELECT id FROM chessboard.handbook_cities FOR SHARE SKIP LOCKED) AS free`).Scan(&free)
		if want := "{2,11,1099511627776}"; len(heads) != 5 || free != want {
			t.Errorf("%d records were read and %s left free, want 5 and %s", len(heads), free, want)
		}
		return err
	}))
}

func TestStaleAndDuplicateEventsPassAHeldRowAndANewerOneNamesItsHolder(t *testing.T) {
	c := newConsumer(t)
	withID := func(m event.Message) event.Message {
		m.Headers = []event.Header{{Name: "MessageId", Value: []byte("a")}}
		return m
	}
	c.start()
	c.send(withID(cityEvent(kazan().ID, "Two", 2)))
	c.settle()

	holder := c.hold(t, "SELECT FROM chessboard.handbook_cities FOR SHARE")
	c.send(cityEvent(kazan().ID, "One", 1), withID(cityEvent(kazan().ID, "Two", 2)))
	c.settle()
	c.send(cityEvent(kazan().ID, "Four", 4))
	c.awaitLog("lock city 551487", blockedBy(holder))
	must(t, holder.Commit(t.Context()))
	c.eventually(t, "SELECT FROM chessboard.handbook_cities WHERE name = 'Four'")
}

func TestAHeldProjectIsNamedAndHoldsOnlyItsOwnRename(t *testing.T) {
	c := newConsumer(t)
	c.addProjects(2)
	holder := c.hold(t, "SELECT FROM chessboard.projects WHERE city_id = 2 FOR UPDATE")
	c.send(cityEvent(1, "New", 2), cityEvent(2, "New", 2))
	c.start()
	c.eventually(t, "SELECT FROM chessboard.projects WHERE city_id = 1 AND city_name = 'New'")
	c.awaitLog("projects of city 2", "on project 00000000-0000-0000-0000-000000000002", blockedBy(holder))
	// Alone, the event comes to wait longer than a batch would.
	c.eventually(t, `SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND wait_event_type = 'Lock' AND clock_timestamp() - query_start > '600 ms'`)
	must(t, holder.Commit(t.Context()))
	c.settle()
	c.eventually(t, "SELECT FROM chessboard.projects WHERE city_id = 2 AND city_name = 'New'")
}

func TestAWaitInAHostsStoreIsLimitedOnlyInABatch(t *testing.T) {
	h := newHost(t, "pgx")
	c := h.consumer(t, h.sites(t))
	h.exec(t, "INSERT INTO sites VALUES (md5(random()::text)::uuid, 1, 16, 'Tatarstan', 551487, 'Kazan')")
	holder := h.hold(t, "SELECT FROM sites FOR UPDATE")
	c.send(cityEvent(kazan().ID, "Qazan", 2))
	c.start()
	c.awaitLog(ports.ErrLockWait.Error(), "sites", blockedBy(holder))
	must(t, holder.Commit(t.Context()))
	c.settle()

	h.exec(t, `CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'limit %.', current_setting('lock_timeout'); END $$;
		CREATE TRIGGER tell BEFORE INSERT ON chessboard.handbook_cities EXECUTE FUNCTION tell()`)
	if err := insert(t, c.store, kazan()); !strings.Contains(fmt.Sprint(err), "limit 0.") {
		t.Errorf("a host's transaction has %v", err)
	}
}

func TestARebuildOutwaitsAHeldProject(t *testing.T) {
	c := newConsumer(t)
	c.addProjects(1)
	c.exec(t, "UPDATE chessboard.projects SET city_name = 'Drifted'")
	holder := c.hold(t, "SELECT FROM chessboard.projects FOR UPDATE")
	var rebuild errgroup.Group
	rebuild.Go(func() error {
		_, err := c.stream.Rebuild(t.Context(), nil)
		return err
	})
	c.awaitLog(ports.ErrLockWait.Error())
	must(t, errors.Join(holder.Commit(t.Context()), rebuild.Wait()))
	c.eventually(t, "SELECT FROM chessboard.projects WHERE city_name = 'Old'")
}

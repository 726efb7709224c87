package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func rouble() handbook.Record {
	return handbook.Record{Kind: handbook.Currency, ID: 643, Name: "Rouble", Code: new("RUB"), Version: 3}
}

// Resolve has a shortcut in SQL, which must never disagree with the rule.
func TestResolveJudgesAsTheRuleDoesOnWholeRecords(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h, ctx := newHost(t, kind), t.Context()
		store := migrated(t, h.db, postgres.Config{})
		h.exec(t, `
			INSERT INTO chessboard.handbook_countries (id, name, is_archived, replica_version) VALUES (1, 'A', false, 1), (2, 'B', false, 1), (3, 'C', true, 1);
			INSERT INTO chessboard.handbook_regions (id, name, is_archived, country_id, last_event_at)
				VALUES (1, 'D', false, 2, now()), (2, 'E', false, NULL, now()), (3, 'F', true, 1, now());
			INSERT INTO chessboard.handbook_cities (id, name, is_archived, country_id, region_id, replica_version)
				VALUES (1, 'G', false, 1, 2, 1), (2, 'H', false, NULL, NULL, 1), (3, 'I', true, NULL, 3, 1);
			INSERT INTO chessboard.handbook_currencies (id, name, is_archived, replica_version) VALUES (0, 'J', true, 1), (1, 'K', false, 1), (2, 'L', true, 1)`)
		var records []handbook.Record
		for _, kind := range handbook.Kinds() {
			stored, err := store.Records(ctx, kind, 0, 1, 2, 3)
			must(t, err)
			records = append(records, stored...)
		}
		verdicts := map[string]bool{}
		compare := func(tx ports.SaveTx, refs handbook.References) {
			_, refusal := handbook.Resolve(refs, handbook.References{}, records)
			verdicts[fmt.Sprint(errors.Unwrap(refusal))] = true
			_, usual, err := tx.ReadNames(ctx, refs)
			if err != nil || usual != (refusal == nil) {
				t.Errorf("for %+v the shortcut says %t, %v; the rule says %v", refs, usual, err, refusal)
			}
			for _, had := range []handbook.References{{}, refs} {
				want, wantErr := handbook.Resolve(refs, had, records)
				if got, err := app.Resolve(ctx, tx, refs, had); got != want || !reflect.DeepEqual(err, wantErr) {
					t.Errorf("%+v after %+v gives %+v, %v; want %+v, %v", refs, had, got, err, want, wantErr)
				}
			}
		}
		const outOfTurns = "SELECT txid_current(), set_config('pinsync.turns', '99', true)"
		for _, before := range []string{"SELECT", outOfTurns} {
			for i := range int64(4 * 4 * 4 * 4) {
				must(t, h.joined(ctx, store, func(tx ports.SaveTx, exec execFunc) error {
					must(t, exec(ctx, before))
					compare(tx, handbook.References{CountryID: 1 + i%4, RegionID: 1 + i/4%4, CityID: 1 + i/16%4, CurrencyID: i / 64})
					return nil
				}))
			}
		}
		if len(verdicts) != 12 {
			t.Errorf("the cases lack one of the 11 refusals or a success: %v", verdicts)
		}
	})
}

func TestASaveWithoutACurrencyNeedsNoGrantOnThem(t *testing.T) {
	c := newConsumer(t)
	tx := c.hold(t, fmt.Sprintf(`CREATE ROLE %s; GRANT USAGE ON SCHEMA chessboard TO %[1]s;
		GRANT SELECT, UPDATE ON chessboard.handbook_countries, chessboard.handbook_regions, chessboard.handbook_cities TO %[1]s;
		SET LOCAL ROLE %[1]s`, stacktest.Name(t)))
	if names, err := app.Resolve(t.Context(), c.store.JoinPgx(tx), inKazan, handbook.References{}); names.City != "Kazan" {
		t.Errorf("the save got %+v, %v", names, err)
	}
}

func TestCheckReferenceReturnsTheWholeRecord(t *testing.T) {
	c, ctx := newConsumer(t), t.Context()
	must(t, insert(t, c.store, rouble()))
	c.exec(t, "UPDATE chessboard.handbook_regions SET last_event_at = now(), last_event_ticks = 7, country_id = 1")
	tx := c.store.JoinPgx(c.hold(t, "SELECT"))
	for _, record := range append(places(), rouble()) {
		got, err := app.CheckReference(ctx, tx, record.Key())
		must(t, err)
		if want, err := c.store.Records(ctx, record.Kind, record.ID); !reflect.DeepEqual([]handbook.Record{got}, want) {
			t.Errorf("the record is %+v, want %+v (%v)", got, want, err)
		}
	}
}

func TestASaveThatWaitedJudgesWhatTheWriterLeft(t *testing.T) {
	for change, want := range map[string]error{
		"cities SET is_archived = true":  handbook.ErrCityArchived,
		"cities SET region_id = 2":       handbook.ErrCityRegionMismatch,
		"regions SET is_archived = true": handbook.ErrRegionArchived,
		"regions SET country_id = 2":     handbook.ErrRegionCountryMismatch,
	} {
		t.Run(change, func(t *testing.T) {
			c, ctx := newConsumer(t), t.Context()
			writer, tx := c.hold(t, "UPDATE chessboard.handbook_"+change), c.store.JoinPgx(c.hold(t, "SELECT"))
			var save errgroup.Group
			save.Go(func() error { return checkers["Resolve"](ctx, tx, inKazan) })
			c.awaitWaiting(t, 1)
			must(t, writer.Commit(ctx))
			if err := save.Wait(); !errors.Is(err, want) {
				t.Errorf("the save got %v, want %v", err, want)
			}
		})
	}
}

func TestASaveThatWaitsForItsRegionHoldsNothingOfItsCity(t *testing.T) {
	c, ctx := newConsumer(t), t.Context()
	writer, tx := c.hold(t, "SELECT FROM chessboard.handbook_regions FOR NO KEY UPDATE"), c.store.JoinPgx(c.hold(t, "SELECT"))
	var save errgroup.Group
	save.Go(func() error { return checkers["Resolve"](ctx, tx, inKazan) })
	c.awaitWaiting(t, 1)
	var free bool
	err := writer.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock(tableoid::int, id::int)
		FROM chessboard.handbook_cities FOR NO KEY UPDATE NOWAIT`).Scan(&free)
	must(t, errors.Join(err, writer.Commit(ctx), save.Wait()))
	if !free {
		t.Error("the save took its city's turn before its region's row")
	}
}

// checkers are the two ways in which a save checks its references.
var checkers = map[string]func(context.Context, ports.SaveTx, handbook.References) error{
	"Resolve": func(ctx context.Context, tx ports.SaveTx, refs handbook.References) error {
		_, err := app.Resolve(ctx, tx, refs, handbook.References{})
		return err
	},
	"CheckReference": func(ctx context.Context, tx ports.SaveTx, refs handbook.References) (all error) {
		for _, key := range refs.Keys() {
			_, err := app.CheckReference(ctx, tx, key)
			all = errors.Join(all, err)
		}
		return all
	},
}

func TestASaveHoldsOffAPlainWriterOfItsRegionAndCityOnly(t *testing.T) {
	for name, check := range checkers {
		t.Run(name, func(t *testing.T) {
			c, refs := newConsumer(t), inKazan
			must(t, insert(t, c.store, rouble()))
			refs.CurrencyID = rouble().ID
			must(t, check(t.Context(), c.store.JoinPgx(c.hold(t, "SELECT")), refs))
			for table, locked := range map[string]bool{"countries": false, "regions": true, "cities": true, "currencies": false} {
				if _, err := c.pool.Exec(t.Context(), "SELECT FROM chessboard.handbook_"+table+" FOR NO KEY UPDATE NOWAIT"); (err != nil) != locked {
					t.Errorf("a writer of %s got %v", table, err)
				}
			}
		})
	}
}

func TestABulkImportLocksEveryCityButTakesFewAdvisoryLocks(t *testing.T) {
	const cities = 100
	c, ctx := newConsumer(t), t.Context()
	c.addProjects(cities)
	wantLocks := func(tx pgx.Tx, name string, wantTurns int) {
		var turns, free int
		must(t, tx.QueryRow(ctx, "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'").Scan(&turns))
		must(t, c.pool.QueryRow(ctx, `SELECT count(*)
			FROM (SELECT FROM chessboard.handbook_cities WHERE id <= $1 FOR NO KEY UPDATE SKIP LOCKED) AS free`, cities).Scan(&free))
		if turns != wantTurns || free > 0 {
			t.Errorf("%s holds %d advisory locks and leaves %d cities free, want %d and none", name, turns, free, wantTurns)
		}
		must(t, tx.Rollback(ctx))
	}
	wantLocks(c.hold(t, fmt.Sprintf("SELECT chessboard.pinsync_lock_names(NULL, i) FROM generate_series(1, %d) AS i", cities)), "the function", 16)
	for _, test := range []struct {
		checker string
		region  int64
		err     error
		turns   int
	}{
		{"Resolve", 16, nil, 1 + 17},
		{"CheckReference", 16, nil, 1 + 16},
		{"Resolve", 404, handbook.ErrRegionNotFound, 11},
		{"CheckReference", 404, handbook.ErrRegionNotFound, 33},
	} {
		tx := c.hold(t, "SELECT")
		for id := range int64(cities) {
			refs := handbook.References{CountryID: 1, RegionID: test.region, CityID: id + 1}
			if err := checkers[test.checker](ctx, c.store.JoinPgx(tx), refs); !errors.Is(err, test.err) {
				t.Fatalf("%v: %v", test, err)
			}
		}
		wantLocks(tx, fmt.Sprint(test), test.turns)
	}
}

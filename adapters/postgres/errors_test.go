package postgres_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func kazan() handbook.Record {
	return handbook.Record{Kind: handbook.City, ID: 551487, Name: "Kazan", Version: 1}
}

func insert(t *testing.T, store *postgres.Store, records ...handbook.Record) error {
	t.Helper()
	return store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error { return tx.Write(ctx, records, nil, handbook.Newer) })
}

func meaning(err error) string {
	_, refused := errors.AsType[*event.Defect](err)
	switch {
	case err == nil:
		return "success"
	case refused:
		return "defect"
	case errors.Is(err, ports.ErrConflict):
		return "conflict"
	}
	return "retry"
}

func TestServerErrorsMeanADefectAConflictOrARetry(t *testing.T) {
	store, db := newStore(t)
	_, err := db.ExecContext(t.Context(), `
		CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no' USING ERRCODE = NEW.name; END $$;
		CREATE TRIGGER fail BEFORE INSERT ON chessboard.handbook_cities FOR EACH ROW EXECUTE FUNCTION fail()`)
	must(t, err)

	for state, want := range map[string]string{
		"22001": "defect", "23514": "defect", "23505": "defect", // a unique key that is not ours
		"40001": "conflict", "40P01": "conflict",
		"53100": "retry", "25006": "retry", "57P01": "retry", "42501": "retry", "42P01": "retry", "XX000": "retry",
	} {
		record := kazan()
		record.Name = state
		err := insert(t, store, record)
		if got := meaning(err); got != want {
			t.Errorf("SQLSTATE %s means %s, want %s", state, got, want)
		}
		if got := errors.Is(err, ports.ErrUnavailable); got != slices.Contains([]string{"53100", "25006", "57P01"}, state) {
			t.Errorf("SQLSTATE %s is about the whole store: %t", state, got)
		}
	}
}

func TestADeferredConstraintSpeaksWithinAnAttempt(t *testing.T) {
	store, db := newStore(t)
	_, err := db.ExecContext(t.Context(), "ALTER TABLE chessboard.handbook_cities ADD UNIQUE (name) DEFERRABLE INITIALLY DEFERRED")
	must(t, err)
	must(t, insert(t, store, kazan()))

	twin := kazan()
	twin.ID++
	must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		if got := meaning(tx.Attempt(ctx, func() error { return tx.Write(ctx, []handbook.Record{twin}, nil, handbook.Newer) })); got != "defect" {
			t.Errorf("the attempt gave %s, want defect", got)
		}
		return nil
	}))
}

func TestAWaitForALockEndsAtTheDeadline(t *testing.T) {
	_, db := newStore(t)
	holder, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	defer func() { must(t, holder.Rollback()) }()
	_, err = holder.ExecContext(t.Context(), "LOCK chessboard.handbook_cities")
	must(t, err)

	impatient := postgres.NewStore(db, nil, postgres.Config{Timeout: 200 * time.Millisecond})
	if got := meaning(insert(t, impatient, kazan())); got != "retry" {
		t.Errorf("a write gave %s, want retry", got)
	}
	if _, err := impatient.Count(t.Context(), handbook.City); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read gave %v, want the deadline", err)
	}
}

func TestAFrozenInstanceLosesItsLocks(t *testing.T) {
	patient, db := newStore(t)
	frozen := postgres.NewStore(db, nil, postgres.Config{Timeout: time.Second})
	err := frozen.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
		must(t, tx.Write(ctx, []handbook.Record{kazan()}, nil, handbook.Newer))
		must(t, insert(t, patient, kazan())) // waits for this transaction to be ended
		return nil
	})
	if got := meaning(err); got != "retry" {
		t.Errorf("the frozen transaction gave %s, want retry", got)
	}
}

func TestAHostsStalledStepIsCancelled(t *testing.T) {
	store := postgres.NewStore(open(t, stacktest.PostgresDSN(t)), nil, postgres.Config{Timeout: 200 * time.Millisecond})
	err := store.Atomically(t.Context(), func(ctx context.Context, _ ports.Tx) error {
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
}

func TestAMalformedDSNIsNeverQuoted(t *testing.T) {
	for _, dsn := range []string{
		"postgres://user:hunter2@127.0.0.1:port/db",
		"postgres://user:12/hunter2@127.0.0.1/db",
		"postgres://user:hunter2@127.0.0.1/db?sslmode=maybe",
		"postgres://user:hunter2@127.0.0.1/db?sslmode=verify-full&sslrootcert=absent.pem",
		"host=127.0.0.1 password='hunter2",
	} {
		if _, err := postgres.Open(dsn); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) gave %v, want an error without the password", dsn, err)
		}
	}
}

package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestCheckShapeKnowsEveryColumnThatTheMigrationsMake(t *testing.T) {
	store, db := newStore(t)
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	check := func() error { return errors.Join(store.CheckShape(t.Context()), projects.CheckShape(t.Context())) }
	must(t, check())

	var columns []struct{ TableName, ColumnName string }
	must(t, db.NewRaw(`SELECT table_name, column_name FROM information_schema.columns
		WHERE table_schema = 'chessboard' AND table_name <> 'pinsync_migrations'`).Scan(t.Context(), &columns))
	var renames strings.Builder
	for _, c := range columns {
		fmt.Fprintf(&renames, "ALTER TABLE chessboard.%s RENAME %s TO old_%[2]s;", c.TableName, c.ColumnName)
	}
	_, err := db.ExecContext(t.Context(), renames.String())
	must(t, err)

	report := fmt.Sprint(check())
	for _, c := range columns {
		if name := c.TableName + "." + c.ColumnName; !strings.Contains(report, "column "+name+" (") {
			t.Errorf("%s is not named in: %s", name, report)
		}
	}
}

func TestCheckShapeOnlyReads(t *testing.T) {
	dsn := stacktest.PostgresDSN(t)
	migrated(t, open(t, dsn), postgres.Config{})
	db := open(t, dsn+"&default_transaction_read_only=on")
	must(t, postgres.NewStore(db, postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{}).In, postgres.Config{}).CheckShape(t.Context()))
}

// refusals returns what the consumer's check and the relay say of a store.
func refusals(ctx context.Context, store *postgres.Store) []error {
	_, backlogErr := store.Backlog(ctx)
	_, dispatchErr := store.Dispatch(ctx, 1, func(context.Context, []ports.Waiting) ports.Dispatched { return ports.Dispatched{} })
	return []error{store.CheckShape(ctx), backlogErr, dispatchErr}
}

func TestAStoreIsNotMigratedUntilItHasEveryStep(t *testing.T) {
	for name, steps := range map[string][]string{"format 1": format1, "format 2": format2} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, "bun")
			owners := postgres.NewStore(h.db, nil, postgres.Config{})
			wantNotMigrated := func(who string, store *postgres.Store) {
				for i, err := range refusals(t.Context(), store) {
					if !errors.Is(err, ports.ErrNotMigrated) {
						t.Errorf("call %d of %s gave %v, want ErrNotMigrated", i, who, err)
					}
				}
			}
			wantNotMigrated("an empty database", owners)

			h.migrateTo(t, steps)
			db, role := h.asNewRole(t)
			h.exec(t, "REVOKE ALL ON chessboard.pinsync_migrations FROM "+role)
			limited := postgres.NewStore(db, nil, postgres.Config{})
			wantNotMigrated("the owner", owners)
			wantNotMigrated("a role that may not read the history", limited)

			must(t, owners.Migrate(t.Context()))
			must(t, errors.Join(refusals(t.Context(), owners)...))
			must(t, errors.Join(refusals(t.Context(), limited)...))
			must(t, limited.Record(t.Context(), "its grants hold", []ledger.Entry{ledger.SkipEvent(event.Origin{})}))
		})
	}
}

func TestASchemaOfANewerPinsyncIsRefused(t *testing.T) {
	store, db := newStore(t)
	must(t, errors.Join(refusals(t.Context(), store)...))
	_, err := db.ExecContext(t.Context(), "INSERT INTO chessboard.pinsync_migrations (name) VALUES ('replica_99')")
	must(t, err)
	for i, err := range refusals(t.Context(), store) {
		if errors.Is(err, ports.ErrNotMigrated) || !strings.Contains(fmt.Sprint(err), "replica_99, which a newer pinsync made") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestCheckShapeNeedsNoRightToAnyTable(t *testing.T) {
	dsn, role := stacktest.PostgresDSN(t), stacktest.Name(t)
	db := open(t, dsn)
	migrated(t, db, postgres.Config{})
	_, err := db.ExecContext(t.Context(), fmt.Sprintf("CREATE ROLE %s; GRANT USAGE ON SCHEMA chessboard TO %[1]s", role))
	must(t, err)
	defer func() {
		_, err := db.ExecContext(t.Context(), fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role))
		must(t, err)
	}()
	limited := postgres.NewStore(open(t, dsn+"&role="+role), nil, postgres.Config{})
	must(t, limited.CheckShape(t.Context()))

	_, err = db.ExecContext(t.Context(), "ALTER TABLE chessboard.handbook_cities DROP name")
	must(t, err)
	if err := limited.CheckShape(t.Context()); !strings.Contains(fmt.Sprint(err), "handbook_cities.name") {
		t.Errorf("got %v, want the dropped column", err)
	}
}

package postgres_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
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

func TestCheckShapeOnlyReadsAndAllowsForAPendingUpgrade(t *testing.T) {
	dsn := stacktest.PostgresDSN(t)
	db := open(t, dsn)
	reader := postgres.NewStore(open(t, dsn+"&default_transaction_read_only=on"), nil, postgres.Config{})
	if err := reader.CheckShape(t.Context()); !errors.Is(err, ports.ErrNotMigrated) {
		t.Errorf("an empty database gave %v, want ErrNotMigrated", err)
	}
	migrated(t, db, postgres.Config{})
	_, err := db.ExecContext(t.Context(), restoreOlderBackup)
	must(t, err)
	must(t, reader.CheckShape(t.Context()))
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

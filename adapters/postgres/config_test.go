package postgres_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/driver/pgdriver"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAStoreThatCannotWorkSaysWhyWithoutConnecting(t *testing.T) {
	empty := t.TempDir()
	onPgdriver := postgres.FromSQL(sql.OpenDB(pgdriver.NewConnector(pgdriver.WithNetwork("unix"), pgdriver.WithAddr(filepath.Join(empty, "none")))))
	defer onPgdriver.Close()
	for want, store := range map[string]*postgres.Store{
		"its database is nil":                     postgres.NewStore(nil, nil, postgres.Config{}),
		"driver/pgdriver, and pinsync needs pgx:": postgres.NewStore(onPgdriver, nil, postgres.Config{}),
		"Config.Timeout is -1s":                   postgres.NewPgxStore(open(t, "host="+empty), nil, postgres.Config{Timeout: -time.Second}),
	} {
		ctx := t.Context()
		_, resolveErr := app.NewWritePath(store.Join(bun.Tx{})).Resolve(ctx, inKazan, handbook.References{})
		_, countErr := store.Count(ctx, handbook.City)
		for i, err := range []error{
			store.Migrate(ctx), resolveErr, countErr,
			app.NewHandbookSync(memory.NewBroker(), store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Run(ctx),
			app.NewRelay(memory.NewBroker(), store, app.RelayConfig{}).Run(ctx),
		} {
			if !errors.Is(err, ports.ErrUnusable) || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("call %d gave %v, want %s", i, err, want)
			}
		}
	}
}

// statements is a tracer that keeps the text and the result of each.
type statements []string

func (s *statements) Statement(ctx context.Context, text string) (context.Context, func(error)) {
	return ctx, func(err error) { *s = append(*s, fmt.Sprint(text, ": ", err)) }
}

func TestATracerSeesOurStatementsAndNoValue(t *testing.T) {
	h := newHost(t, "pgx")
	migrated(t, h.db, postgres.Config{})
	var traced statements
	store := postgres.NewStore(h.db, nil, postgres.Config{Tracer: &traced})

	must(t, insert(t, store, places()...))
	must(t, h.joined(t.Context(), store, func(tx ports.SaveTx, _ execFunc) error {
		_, err := app.NewWritePath(tx).Resolve(t.Context(), inKazan, handbook.References{})
		return err
	}))
	h.exec(t, "DROP TABLE chessboard.handbook_cities")
	_, _ = store.Count(t.Context(), handbook.City)

	has := func(part string) bool {
		return slices.ContainsFunc(traced, func(s string) bool { return strings.Contains(s, part) })
	}
	for _, want := range []string{`INSERT INTO "chessboard".handbook_cities`, "COMMIT: <nil>", "FOR SHARE", `count(*) FROM "chessboard".handbook_cities: ERROR`} {
		if !has(want) {
			t.Errorf("no statement has %s: %q", want, traced)
		}
	}
	if has("Kazan") {
		t.Errorf("a value was traced: %q", traced)
	}
}

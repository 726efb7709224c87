package main

import (
	"os"
	"testing"

	"github.com/uptrace/bun"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	stacktest.Main(m, func() error { return goleak.Find() })
}

func open(t *testing.T, dsn string) *bun.DB {
	t.Helper()
	db, err := postgres.Open(dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

package main

import (
	"context"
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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dsn string) *bun.DB {
	t.Helper()
	db, err := postgres.Open(dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// start keeps run going until the test ends.
func start(t *testing.T, run func(context.Context) error) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- run(t.Context()) }()
	t.Cleanup(func() { must(t, <-done) })
}

// Package stacktest shares the servers of package stack among the tests of one
// package. Each server starts when a test first asks for it, and the package's
// TestMain closes them:
//
//	func TestMain(m *testing.M) { stacktest.Main(m) }
//
// Tests keep out of each other's way by using [Name] for what they create. A
// test that stops or kills a server should start one of its own.
//
// Under -short a test that asks for a server is skipped. Otherwise a server that
// cannot be had fails the test.
package stacktest

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
)

var (
	postgres   = shared[*stack.Postgres]{start: stack.StartPostgres}
	clickHouse = shared[*stack.ClickHouse]{start: stack.StartClickHouse}
	kafka      = shared[*stack.Kafka]{start: stack.StartKafka}

	clickHouseCluster = shared[*stack.ClickHouseCluster]{start: stack.StartClickHouseCluster}

	insideMain bool
)

// Main runs the tests, closes the shared servers and exits. If all went well it
// first runs checks, such as one for leaked goroutines, and an error from any
// of them fails the run.
func Main(m *testing.M, checks ...func() error) {
	stack.RunChild()
	insideMain = true

	code := m.Run()
	steps := []func() error{kafka.close, clickHouse.close, clickHouseCluster.close, postgres.close}
	if code == 0 {
		steps = append(steps, checks...)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			fmt.Fprintln(os.Stderr, "stacktest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// Postgres returns the shared PostgreSQL server.
func Postgres(tb testing.TB) *stack.Postgres {
	tb.Helper()
	return postgres.get(tb)
}

// ClickHouse returns the shared ClickHouse server.
func ClickHouse(tb testing.TB) *stack.ClickHouse {
	tb.Helper()
	return clickHouse.get(tb)
}

// ClickHouseCluster returns the shared pair of full ClickHouse servers. It skips
// the test unless PINSYNC_STACK_CLUSTER is set, since they need Python and Java.
func ClickHouseCluster(tb testing.TB) *stack.ClickHouseCluster {
	tb.Helper()
	NeedCluster(tb)
	return clickHouseCluster.get(tb)
}

// NeedCluster skips a test that starts a cluster of its own, unless
// PINSYNC_STACK_CLUSTER is set.
func NeedCluster(tb testing.TB) {
	tb.Helper()
	if testing.Short() || os.Getenv("PINSYNC_STACK_CLUSTER") == "" {
		tb.Skip("set PINSYNC_STACK_CLUSTER=1 to run on a cluster, which needs Python, Java and Maven")
	}
}

// Kafka returns the shared broker, of the kind that PINSYNC_STACK_KAFKA names.
func Kafka(tb testing.TB) *stack.Kafka {
	tb.Helper()
	return kafka.get(tb)
}

// PostgresDSN returns the URL of a new, empty database on the shared server. The
// database is dropped when the test ends.
func PostgresDSN(tb testing.TB) string {
	tb.Helper()
	server, name := Postgres(tb), Name(tb)
	if err := server.CreateDatabase(tb.Context(), name); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := server.DropDatabase(context.WithoutCancel(tb.Context()), name); err != nil {
			tb.Error(err)
		}
	})
	return server.DSN(name)
}

// shared is a server that starts on first use.
type shared[S io.Closer] struct {
	start func(context.Context, stack.Options) (S, error)

	once    sync.Once
	server  S
	err     error
	started bool
}

func (s *shared[S]) get(tb testing.TB) S {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs a server, which -short rules out")
	}
	if !insideMain {
		tb.Fatal("TestMain must call stacktest.Main, or nothing would close the servers")
	}
	s.once.Do(func() {
		s.server, s.err = s.start(tb.Context(), stack.Options{Progress: os.Stderr})
		s.started = s.err == nil
	})
	if s.err != nil {
		tb.Fatal(s.err)
	}
	return s.server
}

func (s *shared[S]) close() error {
	if !s.started {
		return nil
	}
	return s.server.Close()
}

package stack_test

import (
	"context"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) {
	stacktest.Main(m, func() error { return goleak.Find() })
}

// startOwn starts a server that the test may stop, even where the environment
// names existing ones.
func startOwn[S io.Closer](t *testing.T, start func(context.Context, stack.Options) (S, error), opts stack.Options) S {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a server")
	}
	for _, name := range []string{"POSTGRES_DSN", "CLICKHOUSE_DSN", "KAFKA_BROKERS"} {
		t.Setenv("PINSYNC_STACK_"+name, "")
	}
	opts.Progress = os.Stderr

	// Cancelled at once, since a server must outlive the context of its start.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	began := time.Now()
	server, err := start(ctx, opts)
	check(t, err)
	t.Logf("started in %s", time.Since(began).Round(time.Millisecond))
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

type restartable interface {
	Start(ctx context.Context) error
	Stop() error
	Kill() error
}

// checkRestarts stops and then kills a server, and calls verify after each
// restart. While the server is down, nothing may listen on addr.
func checkRestarts(t *testing.T, server restartable, addr string, verify func(t *testing.T)) {
	t.Helper()
	for _, way := range []struct {
		name string
		end  func() error
	}{{"Stop", server.Stop}, {"Kill", server.Kill}} {
		t.Run(way.name, func(t *testing.T) {
			check(t, way.end())
			if listening(t, addr) {
				t.Errorf("%s still accepts connections", addr)
			}
			check(t, server.Start(t.Context()))
			verify(t)
		})
	}
}

func listening(t *testing.T, addr string) bool {
	t.Helper()
	var dialer net.Dialer
	conn, err := dialer.DialContext(t.Context(), "tcp", addr)
	if err != nil {
		return false
	}
	check(t, conn.Close())
	return true
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

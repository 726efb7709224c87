package stack_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uptrace/go-clickhouse/ch"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestClickHouseSurvivesAResetAnywhereInAnInsert(t *testing.T) {
	server := startOwn(t, stack.StartClickHouse, stack.Options{})
	query(t, server, "CREATE TABLE default.rows (n UInt64) ENGINE = MergeTree ORDER BY n")

	// Each connection gets a little further, until one carries the whole insert.
	for limit := int64(0); ; limit += 3 {
		err := insertUntilReset(t, server, limit)
		if _, err := server.Query(t.Context(), "SELECT 1"); err != nil {
			t.Fatalf("after a reset at byte %d: %v", limit, err)
		}
		if err == nil {
			return
		}
		if limit > 2000 {
			t.Fatalf("the insert never succeeds: %v", err)
		}
	}
}

func TestClickHouseSurvivesAbandonedQueries(t *testing.T) {
	server := startOwn(t, stack.StartClickHouse, stack.Options{})
	const endless = "SELECT number FROM system.numbers WHERE NOT sleep(0.01)"
	native := ch.Connect(ch.WithDSN(server.DSN("default")), ch.WithMaxRetries(0))
	defer func() { check(t, native.Close()) }()

	for protocol, run := range map[string]func(context.Context) error{
		"native": func(ctx context.Context) error { return native.NewRaw(endless).Scan(ctx, new(uint64)) },
		"HTTP": func(ctx context.Context) error {
			_, err := server.Query(ctx, endless)
			return err
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		err := run(ctx)
		cancel()
		if err == nil {
			t.Fatalf("%s: the endless query ended", protocol)
		}
		stacktest.Eventually(t, "the server to give up the "+protocol+" query", func() bool {
			return query(t, server, "SELECT count() FROM system.processes WHERE query = '"+endless+"'") == "0"
		})
	}
}

func TestClickHouseSurvivesARejectedHandshake(t *testing.T) {
	server := startOwn(t, stack.StartClickHouse, stack.Options{})
	good := server.DSN("default")
	for _, tc := range []struct {
		name, dsn string
		code      int32
	}{
		{"unknown database", server.DSN("missing"), 81},
		{"wrong password", strings.Replace(good, "default@", "default:wrong@", 1), 516},
		{"unknown user", strings.Replace(good, "default@", "stranger@", 1), 516},
		{"TLS", strings.Replace(good, "sslmode=disable", "sslmode=require", 1), 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := nativeNumber(t, tc.dsn, "SELECT toUInt64(1)")
			if err == nil {
				t.Fatal("the handshake succeeded")
			}
			if refusal, ok := errors.AsType[*ch.Error](err); tc.code != 0 && (!ok || refusal.Code != tc.code) {
				t.Errorf("error = %v, want code %d", err, tc.code)
			}
			_, err = nativeNumber(t, good, "SELECT toUInt64(1)")
			check(t, err)
		})
	}
}

// insertUntilReset inserts a row through a proxy that resets the connection to
// the server once the client has sent limit bytes.
func insertUntilReset(t *testing.T, server *stack.ClickHouse, limit int64) error {
	t.Helper()
	upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Addr())
	check(t, err)
	check(t, upstream.(*net.TCPConn).SetLinger(0)) //nolint:forcetypeassert // It is TCP; Close now sends a reset.
	proxy, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)

	var copies sync.WaitGroup
	defer copies.Wait()
	copies.Go(func() {
		client, err := proxy.Accept()
		if err := errors.Join(err, proxy.Close()); err != nil {
			t.Error(err)
			return
		}
		copies.Go(func() { _, _ = io.Copy(client, upstream) })
		_, _ = io.CopyN(upstream, client, limit)
		_ = errors.Join(upstream.Close(), client.Close())
	})

	db := ch.Connect(ch.WithAddr(proxy.Addr().String()), ch.WithInsecure(true), ch.WithMaxRetries(0), ch.WithTimeout(time.Minute))
	defer func() { _ = db.Close() }()
	type row struct{ N uint64 }
	_, err = db.NewInsert().Model(&[]row{{N: 1}}).Exec(t.Context())
	return err
}

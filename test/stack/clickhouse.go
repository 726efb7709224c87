package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

const clickHouseVersionEnv = "PINSYNC_STACK_CLICKHOUSE_VERSION"

// ClickHouse is a ClickHouse server.
type ClickHouse struct {
	lifecycle

	native url.URL
	http   url.URL
}

// clickHouseAddrs are where a server speaks the native protocol and HTTP.
type clickHouseAddrs struct{ native, http netip.AddrPort }

// StartClickHouse starts the version that PINSYNC_STACK_CLICKHOUSE_VERSION names,
// or else the clickhouse binary on PATH. Without one it uses chDB, the same
// engine built as a library, which it fetches through npm.
func StartClickHouse(ctx context.Context, opts Options) (*ClickHouse, error) {
	external, err := urlFromEnv("PINSYNC_STACK_CLICKHOUSE_DSN")
	if err != nil {
		return nil, err
	}
	if external.Host != "" {
		return externalClickHouse(ctx, external)
	}

	var addrs clickHouseAddrs
	if err := assignAddrs(ctx, &addrs.native, &addrs.http); err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	c := newClickHouse(addrs)
	launch, err := clickHouseLauncher(ctx, opts, addrs, c)
	if err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	if err := c.open(ctx, "ClickHouse", launch); err != nil {
		return nil, err
	}
	return c, nil
}

func newClickHouse(addrs clickHouseAddrs) *ClickHouse {
	return &ClickHouse{
		native: url.URL{Scheme: "clickhouse", User: url.User("default"), Host: addrs.native.String(), RawQuery: "sslmode=disable"},
		http:   url.URL{Scheme: "http", Host: addrs.http.String(), RawQuery: "default_format=TabSeparated"},
	}
}

func clickHouseLauncher(ctx context.Context, opts Options, addrs clickHouseAddrs, client *ClickHouse) (launcher, error) {
	version := os.Getenv(clickHouseVersionEnv)
	if chDBWheels[version] != "" {
		engine, err := chDBWheelEngine(ctx, opts, version)
		return chDBServer{engine: engine, addrs: addrs, client: client}.launch, err
	}
	if version != "" {
		program, err := wheelProgram(ctx, opts, version)
		return clickHouseServer{program: program, addrs: addrs, client: client}.launch, err
	}
	if program, err := exec.LookPath("clickhouse"); err == nil {
		return clickHouseServer{program: []string{program, "server"}, addrs: addrs, client: client}.launch, nil
	}
	library, err := fetchChDB(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("put a clickhouse binary on PATH, install npm, or set PINSYNC_STACK_CLICKHOUSE_DSN: %w", err)
	}
	return chDBServer{engine: chDBLibraryEngine(library), addrs: addrs, client: client}.launch, nil
}

func externalClickHouse(ctx context.Context, native url.URL) (*ClickHouse, error) {
	address := os.Getenv("PINSYNC_STACK_CLICKHOUSE_HTTP")
	if address == "" {
		address = net.JoinHostPort(native.Hostname(), "8123")
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("PINSYNC_STACK_CLICKHOUSE_HTTP must be a URL or host:port")
	}
	if endpoint.User == nil {
		endpoint.User = native.User
	}
	c := &ClickHouse{native: native, http: *endpoint}
	if err := c.ping(ctx); err != nil {
		return nil, fmt.Errorf("reach ClickHouse over HTTP (PINSYNC_STACK_CLICKHOUSE_HTTP): %w", err)
	}
	return c, nil
}

// DSN returns the URL of a database over the native protocol.
func (c *ClickHouse) DSN(database string) string { return withDatabase(c.native, database) }

// Addr returns the host:port of the native protocol.
func (c *ClickHouse) Addr() string { return hostPort(c.native, "9000") }

// HTTPAddr returns the host:port of the HTTP interface.
func (c *ClickHouse) HTTPAddr() string { return c.http.Host }

// Query runs one statement and returns its result as tab-separated text,
// without the final newline. It goes over HTTP, so it sees what is stored
// whatever a native client makes of it.
func (c *ClickHouse) Query(ctx context.Context, sql string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.http.String(), strings.NewReader(sql))
	if err != nil {
		return "", err
	}
	request.Close = true // An idle connection would outlive the server, and keep its goroutines.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return "", err
	}
	text := strings.TrimSuffix(string(body), "\n")
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("query ClickHouse: %s", text)
	}
	return text, nil
}

func (c *ClickHouse) ping(ctx context.Context) error {
	_, err := c.Query(ctx, "SELECT 1")
	return err
}

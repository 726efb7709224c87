package connect

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// defaultConnectTimeout stands in for connect_timeout when there is another host to try.
const defaultConnectTimeout = 5 * time.Second

// failover connects to whichever of several hosts is wanted: the one that takes
// writes, unless the connection string says otherwise.
type failover struct {
	servers []server
	names   []string
	wanted  pgconn.ValidateConnectFunc
	// connectTimeout is how long a host may be silent.
	connectTimeout time.Duration

	first atomic.Int64 // the host to try first
	found atomic.Bool  // a wanted server was reached once

	startWatch, stopWatch func()

	mu    sync.Mutex
	links []link // the pool's connections
}

func newFailover(t target, options []stdlib.OptionOpenDB) *failover {
	f := &failover{wanted: t.wanted, connectTimeout: cmp.Or(t.hosts[0].ConnectTimeout, defaultConnectTimeout)}
	if f.wanted == nil {
		f.wanted = f.writable
	}
	for _, host := range t.hosts {
		cfg := *host
		cfg.ConnectTimeout = f.connectTimeout
		cfg.DialFunc = dialSockets(cfg.DialFunc)
		_, name := pgconn.NetworkAddress(cfg.Host, cfg.Port)
		f.servers = append(f.servers, newServer(cfg, options))
		f.names = append(f.names, name)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	f.startWatch = sync.OnceFunc(func() { watching.Go(func() { f.watch(ctx) }) })
	f.stopWatch = func() {
		cancel()
		f.startWatch() // so that no later call starts it
		watching.Wait()
	}
	return f
}

func anyServer(context.Context, *pgconn.PgConn) error { return nil }

// writable settles for a standby until a primary has been seen, so that a list of
// standbys can be read from. After that, a standby's rows could be a step back.
func (f *failover) writable(ctx context.Context, conn *pgconn.PgConn) error {
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) && !f.found.Load() {
		return errSecondChoice
	}
	return err
}

var errSecondChoice = errors.New("not the preferred kind of server")

// Driver implements driver.Connector.
func (f *failover) Driver() driver.Driver { return f.servers[0].Driver() }

// Close is called by the pool's.
func (f *failover) Close() error {
	f.stopWatch()
	return nil
}

// Connect implements driver.Connector.
func (f *failover) Connect(ctx context.Context) (driver.Conn, error) {
	f.startWatch()
	l, err := f.search(ctx, int(f.first.Load()))
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.links = append(slices.DeleteFunc(f.links, link.closed), l)
	return l.Conn, nil
}

// search tries each host once, beginning with first.
func (f *failover) search(ctx context.Context, first int) (link, error) {
	var (
		failures noHostError
		second   link
	)
	defer func() { second.close() }()
	for i := range f.servers {
		host := (first + i) % len(f.servers)
		l, err := f.try(ctx, host)
		switch {
		case err == nil:
			f.first.Store(int64(host))
			f.found.Store(true)
			return l, nil
		case errors.Is(err, errSecondChoice) && second.Conn == nil:
			second = l
			continue
		case errors.Is(err, driver.ErrBadConn): // asks for another try on the same host
			return link{}, err
		}
		l.close()
		failures = append(failures, fmt.Errorf("%s: %w", f.names[host], err))
	}
	if second.Conn == nil {
		return link{}, failures
	}
	l := second
	second = link{} // so that it stays open
	return l, nil
}

// try may return a connection together with an error.
func (f *failover) try(ctx context.Context, host int) (link, error) {
	conn, err := f.servers[host].Connect(ctx)
	if err != nil {
		return link{}, err
	}
	l := link{Conn: conn, socket: socketOf(native(conn)), host: host}
	err = f.identify(ctx, &l)
	return l, err
}

// identify notes which server l leads to, and fails unless that is wanted.
func (f *failover) identify(ctx context.Context, l *link) error {
	ctx, cancel := context.WithTimeout(ctx, f.connectTimeout)
	defer cancel()
	results, err := native(l.Conn).Exec(ctx, "SELECT extract(epoch FROM pg_postmaster_start_time())").ReadAll()
	if err != nil {
		return err
	}
	l.startedAt = string(results[0].Rows[0][0])
	err = f.wanted(ctx, native(l.Conn))
	if _, ok := errors.AsType[*pgconn.NotPreferredError](err); ok {
		return errSecondChoice
	}
	return err
}

// noHostError says on one line why each host would not do.
type noHostError []error

func (e noHostError) Error() string {
	reasons := make([]string, len(e))
	for i, err := range e {
		reasons[i] = strings.Join(strings.Fields(err.Error()), " ")
	}
	return "no host of the connection string will do: " + strings.Join(reasons, "; ")
}

// Unwrap puts a missing database first, since migrate can mend that.
func (e noHostError) Unwrap() []error {
	if i := slices.IndexFunc(e, func(err error) bool { return sqlstate.Of(err) == sqlstate.NoDatabase }); i > 0 {
		return slices.Concat(e[i:], e[:i])
	}
	return e
}

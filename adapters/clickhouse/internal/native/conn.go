package native

import (
	"context"
	"crypto/tls"
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uptrace/go-clickhouse/ch"
	"github.com/uptrace/go-clickhouse/ch/chpool"
)

const dialTimeout = 5 * time.Second

// conn is a client with one socket, which it dials on first use. It serves one
// call at a time, and none after an error. The client's own pool will not do: it
// cannot keep two requests on one socket or interrupt one, it leaks a socket on a
// scan error, and after failed dials it leaves a goroutine behind.
type conn struct {
	client *ch.DB
	closed atomic.Bool // by us, or by the client when it distrusts the socket
	host   int64       // the index of its address
	server string      // the id of the server that it reached
}

func newConn(server Server, host int64) (*conn, error) {
	var tlsConfig *tls.Config
	if server.TLS != nil {
		var err error
		tlsConfig, err = server.TLS.load()
		if err != nil {
			return nil, err
		}
	}
	c := &conn{host: host}
	c.client = ch.Connect(
		ch.WithAddr(server.Addrs[host]),
		// The client reads only LZ4, which a read-only user cannot ask a newer server for.
		ch.WithCompression(false),
		ch.WithTLSConfig(tlsConfig),
		ch.WithUser(server.User),
		ch.WithPassword(server.Password),
		ch.WithDatabase(""), // The user's default: ours may not exist yet.
		ch.WithTimeout(0),   // The pool keeps the time, and closes the socket when it is up.
		ch.WithDialTimeout(dialTimeout),
		ch.WithMaxRetries(0),
		ch.WithConnMaxIdleTime(0),
		ch.WithPoolSize(2), // With 1, the first failed dial would start the goroutine.
		func(client *ch.DB) {
			client.Config().OnClose = func(*chpool.Conn) error {
				c.closed.Store(true)
				return nil
			}
		},
	)
	return c, nil
}

// close may be called at any time, and interrupts the call in progress.
func (c *conn) close() {
	c.closed.Store(true)
	_ = c.client.Close() // Nothing depends on how a socket ends.
}

// greet learns which server this is. It adds no setting, since a server that is too old may lack it.
func (c *conn) greet() error {
	var answer texts
	if err := c.query("SELECT concat(version(), ' ', toString(serverUUID()))", nil, &answer); err != nil {
		return err
	}
	var version string
	version, c.server, _ = strings.Cut(strings.Join(answer, ""), " ")
	return checkVersion(version)
}

// exec returns nil only at the end of the server's answer, which is when an insert's rows are stored.
func (c *conn) exec(statement string, settings settings) error {
	_, err := c.client.ExecContext(c.begin(settings), statement)
	return err
}

func (c *conn) query(statement string, settings settings, result ch.Model) error {
	return c.client.NewRaw(statement).Scan(c.begin(settings), result)
}

// begin readies the client for a statement, and returns the context to run it in.
func (c *conn) begin(own settings) context.Context {
	all := settings{"send_logs_level": "fatal"} // The default. The client cannot read the server's log.
	maps.Copy(all, own)
	c.client.Config().QuerySettings = all
	return untilClosed{Context: context.Background(), conn: c}
}

// untilClosed is a context without Done, on which the client would write to the
// socket from a second goroutine and could panic. Its deadline passes when conn
// is closed, which stops a call that was still dialling at the time.
type untilClosed struct {
	context.Context
	conn *conn
}

func (ctx untilClosed) Deadline() (time.Time, bool) {
	if ctx.conn.closed.Load() {
		return time.Unix(0, 0), true
	}
	return time.Time{}, false
}

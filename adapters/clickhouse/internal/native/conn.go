package native

import (
	"context"
	"crypto/rand"
	"crypto/tls"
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
}

func newConn(server Server) (*conn, error) {
	var tlsConfig *tls.Config
	if server.TLS != nil {
		var err error
		if tlsConfig, err = server.TLS.load(); err != nil {
			return nil, err
		}
	}
	c := new(conn)
	c.client = ch.Connect(
		ch.WithAddr(server.Addr),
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

func (c *conn) exec(statement string) error {
	_, err := c.client.ExecContext(c.begin(nil), statement)
	return err
}

func (c *conn) query(statement string, settings settings, result ch.Model) error {
	return c.client.NewRaw(statement).Scan(c.begin(settings), result)
}

// insert returns nil only at the end of the server's answer, which is when the rows are stored.
func (c *conn) insert(statement string) error {
	_, err := c.client.ExecContext(c.begin(insertSettings(rand.Text())), statement)
	return err
}

// begin readies the client for a statement, and returns the context to run it in.
func (c *conn) begin(settings settings) context.Context {
	c.client.Config().QuerySettings = settings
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

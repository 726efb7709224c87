package native

import (
	"context"
	"errors"
	"sync/atomic"
)

var errOtherServer = errors.New("the address has moved to another server")

// Session is a Pool whose statements, one at a time, all run on one server, or fail.
type Session struct {
	Pool
	// Server is the server's own id, which lasts as long as its data.
	Server string
	// Moves is how often, before the session, a statement had succeeded on another server than
	// the one before it.
	Moves int
}

// Session returns one on the server in use. The caller must End it.
func (p *Pool) Session(ctx context.Context) (*Session, error) {
	s := &Session{Pool: Pool{shared: p.shared, turns: p.turns, lease: new(lease)}}
	var first *conn
	err := s.do(ctx, func(c *conn) error {
		first = c
		return c.greet() // This finds a connection that died while idle, when failing over is still allowed.
	})
	if err != nil {
		s.End()
		return nil, err
	}
	s.Server = first.server
	s.lease.server = first.server
	s.lease.host = first.host
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Moves = p.moves
	return s, nil
}

// Addr returns the address of the session's server.
func (s *Session) Addr() string { return s.server.Addrs[s.lease.host] }

// Leave has the pool's later calls go to the next host.
func (s *Session) Leave() { s.leave(s.lease.host) }

// End gives the connection back.
func (s *Session) End() {
	s.lease.ended.Store(true)
	if c := s.lease.conn.Swap(nil); c != nil {
		s.keepIdle(c)
	}
}

// lease holds a session's connection between its statements.
type lease struct {
	conn atomic.Pointer[conn]
	// server and host are set once the session has begun.
	server string
	host   int64
	ended  atomic.Bool
}

// hold closes c if the session has ended, as it may have while a statement was still running.
func (l *lease) hold(c *conn) {
	l.conn.Store(c)
	if l.ended.Load() && l.conn.Swap(nil) != nil {
		c.close()
	}
}

// runLeased runs call on the session's connection or, after an error has closed that, on a new
// one to the same server.
func (p *Pool) runLeased(ctx context.Context, call func(*conn) error) (err error) {
	if c := p.lease.conn.Swap(nil); c != nil {
		err = p.attempt(ctx, c, call)
	} else {
		err = p.dial(ctx, p.lease.host, func(c *conn) error {
			if c.server != p.lease.server {
				return errOtherServer
			}
			return call(c)
		})
	}
	if isHostsFault(ctx, err) {
		p.closeIdle()
		p.leave(p.lease.host)
	}
	return err
}

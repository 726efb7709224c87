package native

import (
	"context"
	"errors"
	"sync/atomic"
)

var errOtherServer = errors.New("the address has moved to another server")

// Session is a Pool whose statements, one at a time, all run on the server of the first, or fail.
type Session struct {
	Pool
	// Moves is how often, up to a Greet, a statement had succeeded on another server than the one before it.
	Moves int
}

// Session returns one that has yet to run a statement. The caller must End it.
func (p *Pool) Session() *Session {
	return &Session{Pool: Pool{shared: p.shared, turns: p.turns, lease: new(lease)}}
}

// Greet settles the session's server, for a caller that must know it before its first statement.
func (s *Session) Greet(ctx context.Context) error {
	err := s.do(ctx, (*conn).greet)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Moves = s.moves
	return err
}

// Server returns the server's own id, which lasts as long as its data. A statement must have succeeded.
func (s *Session) Server() string { return s.lease.first.Load().server }

// Addr returns the address of the session's server. A statement must have succeeded.
func (s *Session) Addr() string { return s.server.Addrs[s.lease.first.Load().host] }

// Leave has the pool's later calls go to the next host.
func (s *Session) Leave() { s.leave(s.lease.first.Load().host) }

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
	// first is that of the first statement that succeeded, and tells the server.
	first atomic.Pointer[conn]
	ended atomic.Bool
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
	first := p.lease.first.Load()
	if c := p.lease.conn.Swap(nil); c != nil {
		err = p.attempt(ctx, c, call)
	} else {
		err = p.dial(ctx, first.host, func(c *conn) error {
			if c.server != first.server {
				return errOtherServer
			}
			return call(c)
		})
	}
	if isHostsFault(ctx, err) {
		p.closeIdle()
		p.leave(first.host)
	}
	return err
}

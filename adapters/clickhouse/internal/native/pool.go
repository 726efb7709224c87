package native

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	maxConns = 8 // in use by one lane
	maxIdle  = 16
)

var errClosed = errors.New("the database is closed")

// Server says where to connect, and as whom.
type Server struct {
	Addr, User, Password string
	// TLS is nil for a plain connection.
	TLS *TLSFiles
}

// Pool lends connections to calls, and bounds how long a call may take. It is safe
// for concurrent use, and its errors are in the terms of package ports.
type Pool struct {
	*shared
	turns chan struct{} // holds a token for each call that has a connection
}

// shared is what the lanes of a pool have in common.
type shared struct {
	server   Server
	timeout  time.Duration
	timedOut error
	idle     chan *conn

	mu       sync.Mutex // orders the start of a call and shutDown
	open     context.Context
	shutDown context.CancelFunc
	calls    sync.WaitGroup
}

// NewPool returns a pool that dials on first use. The timeout bounds each statement,
// with its wait for a connection.
func NewPool(server Server, timeout time.Duration) *Pool {
	p := &Pool{turns: make(chan struct{}, maxConns), shared: &shared{
		server:   server,
		timeout:  timeout,
		timedOut: fmt.Errorf("no answer from %s within %s", server.Addr, timeout),
		idle:     make(chan *conn, maxIdle),
	}}
	p.open, p.shutDown = context.WithCancel(context.Background())
	return p
}

// Lane returns the pool with a limit of its own on the connections in use, so that calls
// which hang in one lane hold up no other.
func (p *Pool) Lane() Pool { return Pool{shared: p.shared, turns: make(chan struct{}, maxConns)} }

// do runs call, which must be safe to repeat, on a connection of its own. When
// ctx ends or the time is up it returns at once, while call may still be running.
func (p *Pool) do(ctx context.Context, call func(*conn) error) error {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(p.timeout, func() { cancel(p.timedOut) }).Stop()
	defer context.AfterFunc(p.open, func() { cancel(errClosed) })()

	result := make(chan error, 1)
	if !p.start(func() { result <- p.run(limited, call) }) {
		return errClosed
	}
	select {
	case err := <-result:
		if err == nil || limited.Err() == nil {
			return classify(err)
		}
	case <-limited.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return context.Cause(limited)
}

func (p *Pool) start(call func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return false
	}
	p.calls.Go(call)
	return true
}

func (p *Pool) run(ctx context.Context, call func(*conn) error) error {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	select {
	case c := <-p.idle:
		err := p.attempt(ctx, c, call)
		if err == nil || fromServer(err) || errors.Is(context.Cause(ctx), context.Canceled) {
			return err
		}
		// The link died while idle, as in a restart, and so did its neighbours.
		p.closeIdle()
		if ctx.Err() != nil {
			return err
		}
	default:
	}

	c, err := newConn(p.server)
	if err != nil {
		return err
	}
	return p.attempt(ctx, c, call)
}

// attempt runs call on c, which it then keeps for the next call or closes.
func (p *Pool) attempt(ctx context.Context, c *conn, call func(*conn) error) (err error) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		c.close()
	})
	defer func() {
		// The client panics on what it cannot parse, and on this goroutine the host
		// could not recover.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the client failed: %v", cause)
		}
		switch {
		case !stop():
			<-interrupted
		case err != nil || c.closed.Load():
			c.close()
		default:
			p.keep(c)
		}
	}()
	return call(c)
}

func (p *Pool) keep(c *conn) {
	select {
	case p.idle <- c:
	default:
		c.close()
	}
}

func (p *Pool) closeIdle() {
	for {
		select {
		case c := <-p.idle:
			c.close()
		default:
			return
		}
	}
}

// Close interrupts the calls in progress and returns when no connection or
// goroutine is left.
func (p *Pool) Close() {
	p.mu.Lock()
	p.shutDown()
	p.mu.Unlock()
	p.calls.Wait()
	p.closeIdle()
}

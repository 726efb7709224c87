package native

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxConns = 8 // in use by one lane
	maxIdle  = 16
)

var errClosed = errors.New("the database is closed")

// Server says where to connect, and as whom.
type Server struct {
	// Addrs are replicas of each other.
	Addrs          []string
	User, Password string
	// TLS is nil for a plain connection.
	TLS *TLSFiles
	// Quorum is how many replicas an insert waits for. At 0 the server decides.
	Quorum int
}

// Pool lends connections to calls, and bounds how long a call may take. It is safe
// for concurrent use, and its errors are in the terms of package ports.
type Pool struct {
	*shared
	turns chan struct{} // holds a token for each call that has a connection
	lease *lease        // set in a Session
}

// shared is what the lanes of a pool have in common.
type shared struct {
	server  Server
	timeout time.Duration
	idle    chan *conn
	host    atomic.Int64 // the index of the address in use

	mu         sync.Mutex // guards these two, and orders the start of a call and shutDown
	lastServer string
	moves      int

	open     context.Context
	shutDown context.CancelFunc
	calls    sync.WaitGroup
}

// NewPool returns a pool that dials on first use. The timeout bounds each statement,
// with its wait for a connection.
func NewPool(server Server, timeout time.Duration) *Pool {
	p := &Pool{turns: make(chan struct{}, maxConns), shared: &shared{
		server:  server,
		timeout: timeout,
		idle:    make(chan *conn, maxIdle),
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
	return p.doTimed(ctx, func(c *conn, _ *time.Timer) error { return call(c) })
}

// doTimed is do for a call that may stop and reset the timer of its timeout.
func (p *Pool) doTimed(ctx context.Context, timed func(*conn, *time.Timer) error) error {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(p.timeout, func() { cancel(p.noAnswer(p.host.Load(), p.timeout)) })
	defer timer.Stop()
	call := func(c *conn) error { return timed(c, timer) }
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

	if p.lease != nil && p.lease.first.Load() != nil {
		return p.runLeased(ctx, call)
	}
	select {
	case c := <-p.idle:
		err := p.attempt(ctx, c, call)
		if !isHostsFault(ctx, err) {
			return err
		}
		// The link may have died while idle, as in a restart, and then so did its neighbours.
		p.closeIdle()
		if ctx.Err() != nil {
			p.leave(c.host)
			return err
		}
	default:
	}
	return p.failOver(ctx, call)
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
		if err == nil {
			p.noteServer(c.server)
		}
		if err == nil && p.lease != nil {
			p.lease.first.CompareAndSwap(nil, c)
		}
		switch {
		case !stop():
			<-interrupted
		case err != nil || c.closed.Load():
			c.close()
		case p.lease != nil:
			p.lease.hold(c)
		default:
			p.keepIdle(c)
		}
	}()
	return call(c)
}

func (p *shared) keepIdle(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.host != p.host.Load() || p.open.Err() != nil {
		c.close()
		return
	}
	select {
	case p.idle <- c:
	default:
		c.close()
	}
}

func (p *shared) closeIdle() {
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

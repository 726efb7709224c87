package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uptrace/go-clickhouse/ch"
)

// greetingTimeout is how long a host may take to greet while there are others to try.
const greetingTimeout = 5 * time.Second

// leavingCodes are those of a replica that has lost its Keeper, which another may still have.
var leavingCodes = []int32{
	225, // NO_ZOOKEEPER
	242, // TABLE_IS_READ_ONLY
	999, // KEEPER_EXCEPTION
}

// isHostsFault reports whether a call that ended in err might succeed on another host.
func isHostsFault(ctx context.Context, err error) bool {
	if exception, ok := errors.AsType[*ch.Error](err); ok {
		return slices.Contains(leavingCodes, exception.Code)
	}
	// A caller that stops waiting says nothing of the host.
	return err != nil && (ctx.Err() == nil || errors.Is(context.Cause(ctx), errNoAnswer))
}

// failOver runs call on a new connection to the host in use or, if that fails, to each next one.
// The pool stays with a host for as long as it works, since its replicas may lag behind it.
func (p *Pool) failOver(ctx context.Context, call func(*conn) error) (failures error) {
	first := p.host.Load()
	for i := range int64(len(p.server.Addrs)) {
		host := (first + i) % int64(len(p.server.Addrs))
		err := p.dial(ctx, host, call)
		if !isHostsFault(ctx, err) {
			return err
		}
		p.leave(host)
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}

// dial runs call on a new connection to host.
func (p *Pool) dial(ctx context.Context, host int64, call func(*conn) error) error {
	c, err := newConn(p.server, host)
	if err != nil {
		return err
	}
	return p.attempt(ctx, c, func(c *conn) error {
		if err := p.greet(c); err != nil {
			return err
		}
		return call(c)
	})
}

func (p *Pool) greet(c *conn) error {
	if len(p.server.Addrs) == 1 {
		return c.greet()
	}
	patience := min(greetingTimeout, p.timeout/time.Duration(len(p.server.Addrs)))
	timer := time.AfterFunc(patience, c.close)
	err := c.greet()
	if !timer.Stop() {
		return p.noAnswer(c.host, patience)
	}
	return err
}

var errNoAnswer = errors.New("no answer")

func (p *shared) noAnswer(host int64, within time.Duration) error {
	return fmt.Errorf("%w from %s within %s", errNoAnswer, p.server.Addrs[host], within)
}

// leave moves the pool on from host, unless another call has done so.
func (p *shared) leave(host int64) {
	if p.host.CompareAndSwap(host, (host+1)%int64(len(p.server.Addrs))) {
		p.closeIdle()
	}
}

// noteServer counts the moves between servers. It goes by what a server calls itself, as one
// address may lead to several.
func (p *shared) noteServer(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastServer != "" && p.lastServer != id {
		p.moves++
	}
	p.lastServer = id
}

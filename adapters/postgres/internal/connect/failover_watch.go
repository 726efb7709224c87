package connect

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const watchEvery = time.Second

// watch keeps a connection of its own to the wanted server, and cuts the pool's
// connections to any other. Nothing else would wake a statement that waits on a frozen
// server: its kernel still answers keepalives. A statement that is merely slow is safe,
// since nothing is cut until another server has taken over.
func (f *failover) watch(ctx context.Context) {
	var current link
	defer func() { current.close() }()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchEvery):
		}
		if f.confirm(ctx, &current) {
			f.first.Store(int64(current.host))
			f.cutAllBut(current)
		}
	}
}

// confirm reports whether l leads to the wanted server, if need be after a new search.
// It keeps no error, since the pool's own attempts meet the same.
func (f *failover) confirm(ctx context.Context, l *link) bool {
	first := int(f.first.Load())
	if l.Conn != nil {
		err := f.identify(ctx, l)
		if err == nil {
			return true
		}
		if pgconn.Timeout(err) {
			first = l.host + 1 // it has had its time
		}
		l.close()
	}
	*l, _ = f.search(ctx, first)
	return l.Conn != nil && f.identify(ctx, l) == nil
}

func (f *failover) cutAllBut(wanted link) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, l := range f.links {
		if l.host != wanted.host && l.startedAt != wanted.startedAt {
			l.socket.cut()
		}
	}
}

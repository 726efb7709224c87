package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

var (
	errMoved     = errors.New("another server has taken over, and may lack the last rows: they will be read again")
	errPartsLost = errors.New("ClickHouse has given up some parts for lost: their rows will be read again")
)

// reader is who saves positions, and goes back to the stored ones if that fails.
type reader struct{ group, topic string }

// basis is what a reader's last positions relied on.
type basis struct {
	moves     int // as in native.Session
	lostParts int64
}

type bases struct {
	mu    sync.Mutex
	first basis
	last  map[reader]basis
}

// begin notes the lost parts that the table had when it was first seen.
func (b *bases) begin(lostParts int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last == nil {
		b.first, b.last = basis{lostParts: lostParts}, map[reader]basis{}
	}
}

// swap sets a reader's basis, and returns the one before.
func (b *bases) swap(r reader, now basis) basis {
	b.mu.Lock()
	defer b.mu.Unlock()
	was, known := b.last[r]
	if b.last[r] = now; !known {
		return b.first
	}
	return was
}

// checkNoRowsMissing returns an error, once, if the session's server may lack rows that were
// inserted before the reader's next positions.
func (t *Table[R]) checkNoRowsMissing(ctx context.Context, session *native.Session, s *shape, r reader, o owner) error {
	if s.stored.sameOnEveryServer() {
		return nil
	}
	switch was := t.bases.swap(r, basis{session.Moves, o.lostParts}); {
	case was.lostParts != o.lostParts:
		return errPartsLost
	case was.moves == session.Moves:
		return nil
	}
	if holds, err := t.holdsAllRows(ctx, session, s); !holds {
		return cmp.Or(err, errMoved)
	}
	return nil
}

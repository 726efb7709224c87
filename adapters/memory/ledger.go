package memory

import (
	"context"
	"maps"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// ledger remembers how each group's dead letters were resolved.
type ledger struct {
	mu     sync.Mutex
	groups map[string]map[event.Origin]event.Resolution
}

// Resolutions implements ports.Ledger.
func (l *ledger) Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	resolutions := map[event.Origin]event.Resolution{}
	maps.Copy(resolutions, l.groups[group])
	return resolutions, ctx.Err()
}

// ResolutionsOf implements ports.LedgerIndex.
func (l *ledger) ResolutionsOf(ctx context.Context, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	resolutions := map[event.Origin]event.Resolution{}
	for _, letter := range letters {
		if how, ok := l.groups[group][letter]; ok {
			resolutions[letter] = how
		}
	}
	return resolutions, ctx.Err()
}

// Resolve implements ports.Ledger.
func (l *ledger) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.groups == nil {
		l.groups = map[string]map[event.Origin]event.Resolution{}
	}
	if l.groups[group] == nil {
		l.groups[group] = map[event.Origin]event.Resolution{}
	}
	for _, letter := range letters {
		l.groups[group][letter] = how
	}
	return nil
}

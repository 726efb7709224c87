package memory

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"
)

// table is a transactional map. Its one writer works on pending rows, which
// readers cannot see, so a reader never waits for a transaction to end.
type table[K comparable, V any] struct {
	// pending belongs to the running transaction.
	pending map[K]V

	mu        sync.Mutex
	committed map[K]V
	// shared says that a reader may hold committed, which must then be copied
	// before it changes.
	shared bool
}

// snapshot returns the committed rows, which will never change.
func (t *table[K, V]) snapshot() map[K]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shared = true
	return t.committed
}

// edit changes the committed rows. The caller must hold Store.turn.
func (t *table[K, V]) edit(change func(map[K]V)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.shared {
		t.committed = maps.Clone(t.committed)
		t.shared = false
	}
	if t.committed == nil {
		t.committed = map[K]V{}
	}
	change(t.committed)
}

// in returns the table as tx sees it.
func (t *table[K, V]) in(tx *Tx) rows[K, V] {
	if tx.readOnly {
		return rows[K, V]{committed: t.snapshot()}
	}
	if t.pending == nil {
		t.pending = map[K]V{}
		tx.OnRollback(func() { t.pending = nil })
		tx.onCommit(func() {
			if len(t.pending) > 0 {
				t.edit(func(committed map[K]V) { maps.Copy(committed, t.pending) })
			}
			t.pending = nil
		})
	}
	return rows[K, V]{tx: tx, committed: t.committed, pending: t.pending}
}

// rows is a table as one transaction sees it.
type rows[K comparable, V any] struct {
	tx                 *Tx
	committed, pending map[K]V
}

func (r rows[K, V]) get(key K) (V, bool) {
	if row, ok := r.pending[key]; ok {
		return row, true
	}
	row, ok := r.committed[key]
	return row, ok
}

func (r rows[K, V]) put(key K, row V) {
	before, existed := r.pending[key]
	r.tx.OnRollback(func() {
		if existed {
			r.pending[key] = before
		} else {
			delete(r.pending, key)
		}
	})
	r.pending[key] = row
}

// all yields every row, in no order.
func (r rows[K, V]) all() iter.Seq[V] {
	return func(yield func(V) bool) {
		for key, row := range r.committed {
			if _, replaced := r.pending[key]; !replaced && !yield(row) {
				return
			}
		}
		maps.Values(r.pending)(yield)
	}
}

// pick returns the rows that exist among keys, once each and in key order.
func (r rows[K, V]) pick(keys []K, compare func(a, b K) int) []V {
	var found []V
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(keys), compare)) {
		if row, ok := r.get(key); ok {
			found = append(found, row)
		}
	}
	return found
}

// pageSize is small enough that a test of modest size meets a second page.
const pageSize = 500

func paginate[T any](ctx context.Context, items []T, page func([]T) error) error {
	for chunk := range slices.Chunk(items, pageSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := page(chunk); err != nil {
			return err
		}
	}
	return ctx.Err()
}

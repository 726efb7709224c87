package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Lock implements ports.Tx. It goes kind by kind, as a save does, so that it holds no city
// while it waits for a region.
func (t *Tx) Lock(ctx context.Context, ceilings handbook.Ceilings) ([]handbook.Head, error) {
	// Rows are not taken in a strict order, so only the limit ends a deadlock in good time.
	if t.waits == nil && len(ceilings) > 0 {
		return nil, errors.New("LimitLockWaits must come before Lock")
	}
	ids := map[handbook.Kind][]int64{}
	for key := range ceilings {
		ids[key.Kind] = append(ids[key.Kind], key.ID)
	}
	heads := make([]handbook.Head, 0, len(ceilings))
	for _, kind := range slices.Sorted(maps.Keys(ids)) {
		slices.Sort(ids[kind])
		records, err := t.lockKind(ctx, kind, ids[kind], ceilings)
		if err != nil {
			return nil, err
		}
		heads = append(heads, session.Column(records, (*handbook.Record).Head)...)
	}
	slices.SortFunc(heads, func(a, b handbook.Head) int { return a.Key.Compare(b.Key) })
	return heads, nil
}

// lockKind takes the rows that are free, queues for the first that is not, and starts
// over with the rest. So it takes an advisory lock only where it has to wait.
func (t *Tx) lockKind(ctx context.Context, kind handbook.Kind, ids []int64, ceilings handbook.Ceilings) ([]handbook.Record, error) {
	var all []handbook.Record
	for len(ids) > 0 {
		free, err := t.lockFree(ctx, kind, ids, ceilings)
		if err != nil {
			return nil, err
		}
		all = append(all, free...)
		if len(free) == len(ids) {
			break
		}
		others, err := recordsWhere(ctx, t.on, kind, replicaTable.head, "id = ANY($1) ORDER BY id", without(ids, free))
		if err != nil {
			return nil, err
		}
		var held []int64
		for _, r := range others {
			if r.Version > ceilings[r.Key()] {
				all = append(all, r)
			} else {
				held = append(held, r.ID)
			}
		}
		if len(held) == 0 {
			break
		}
		first := handbook.Key{Kind: kind, ID: held[0]}
		awaited, err := t.queueFor(ctx, first)
		if err != nil {
			return nil, fmt.Errorf("lock %s: %w", first, err)
		}
		all = append(all, awaited...)
		ids = held[1:]
	}
	return all, nil
}

// without removes the ids of records from ids.
func without(ids []int64, records []handbook.Record) []int64 {
	found := make(map[int64]bool, len(records))
	for i := range records {
		found[records[i].ID] = true
	}
	return slices.DeleteFunc(ids, func(id int64) bool { return found[id] })
}

// lockFree takes ids in order. width_bucket finds a row's place among them, and so its ceiling,
// at less cost than a join.
func (t *Tx) lockFree(ctx context.Context, kind handbook.Kind, ids []int64, ceilings handbook.Ceilings) ([]handbook.Record, error) {
	table := tableOf(kind)
	bounds := session.Column(ids, func(id *int64) handbook.Record {
		return handbook.Record{Kind: kind, Version: ceilings[handbook.Key{Kind: kind, ID: *id}]}
	})
	args := []any{ids}
	var ceiling []string
	for _, f := range table.version {
		args = append(args, f.array(bounds))
		ceiling = append(ceiling, fmt.Sprintf("($%d::%s[])[width_bucket(id, $1::bigint[])]", len(args), f.sqlType))
	}
	return recordsWhere(ctx, t.on, kind, replicaTable.head, fmt.Sprintf(
		"id = ANY($1::bigint[]) AND (%s) <= (%s) FOR NO KEY UPDATE SKIP LOCKED", table.version.list(""), strings.Join(ceiling, ", ")), args...)
}

// queueFor waits for a row's turn, which keeps later saves back, and then for the row.
func (t *Tx) queueFor(ctx context.Context, key handbook.Key) ([]handbook.Record, error) {
	// The server limits each wait, but many short ones add up.
	if t.waits.spent > t.waits.limit/2 {
		return nil, ports.ErrLockWait
	}
	began := time.Now()
	defer func() { t.waits.spent += time.Since(began) }()
	return lockInTurn(ctx, t.on, key, replicaTable.head, "pg_advisory_xact_lock("+turnKey+")", "FOR NO KEY UPDATE")
}

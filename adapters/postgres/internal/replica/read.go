package replica

import (
	"context"
	"math"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// pageRows is how many rows a scan holds at a time.
const pageRows = 5000

// Records implements ports.ReplicaStore.
func (s *Store) Records(ctx context.Context, kind handbook.Kind, ids ...int64) ([]handbook.Record, error) {
	keys := session.Column(ids, func(id *int64) handbook.Key { return handbook.Key{Kind: kind, ID: *id} })
	return recordsByKey(ctx, s.pool.Session, keys)
}

// Search reads the records of one parent by the index on its column, and leaves their names to
// the domain. So neither the database's locale nor its encoding has a say, and no typed text reaches it.
func (s *Store) Search(ctx context.Context, kind handbook.Kind, parentColumn string, parent int64, search handbook.Search) (handbook.Page, error) {
	records, err := recordsWhere(ctx, s.pool.Session, kind, replicaTable.all, parentColumn+" = $1", parent)
	if err != nil {
		return handbook.Page{}, err
	}
	return search.Page(records)
}

// Scan implements ports.ReplicaStore.
func (s *Store) Scan(ctx context.Context, kind handbook.Kind, page func([]handbook.Record) error) error {
	for from := int64(math.MinInt64); ; {
		records, err := recordsWhere(ctx, s.pool.Session, kind, replicaTable.all, "id >= $1 ORDER BY id LIMIT $2", from, pageRows)
		if err != nil || len(records) == 0 {
			return err
		}
		last := records[len(records)-1].ID
		if err := page(records); err != nil || last == math.MaxInt64 {
			return err
		}
		from = last + 1
	}
}

// Count implements ports.ReplicaStore.
func (s *Store) Count(ctx context.Context, kind handbook.Kind) (int64, error) {
	var row struct{ Count int64 }
	err := s.pool.Scan(ctx, s.pool.DB.NewSelect().Model(&row).ModelTableExpr(tableOf(kind).name).ColumnExpr("count(*)"))
	return row.Count, err
}

// Read implements ports.Tx.
func (t *Tx) Read(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	return recordsByKey(ctx, t.on, keys)
}

// SyncedAt implements ports.Tx.
func (t *Tx) SyncedAt(ctx context.Context, key handbook.Key) (time.Time, error) {
	return session.QueryValue[time.Time](ctx, t.on, "SELECT synced_at FROM "+tableOf(key.Kind).name+" WHERE id = $1", key.ID)
}

// recordsByKey returns records in key order.
func recordsByKey(ctx context.Context, on session.Session, keys []handbook.Key) ([]handbook.Record, error) {
	var all []handbook.Record
	for _, kind := range handbook.Kinds() {
		var ids []int64
		for _, key := range keys {
			if key.Kind == kind {
				ids = append(ids, key.ID)
			}
		}
		if len(ids) == 0 {
			continue
		}
		records, err := recordsWhere(ctx, on, kind, replicaTable.all, "id = ANY($1) ORDER BY id", ids)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

func recordsWhere(ctx context.Context, on session.Session, kind handbook.Kind, pick func(replicaTable) fields, where string, args ...any) ([]handbook.Record, error) {
	table := tableOf(kind)
	picked := pick(table)
	return selectRecords(ctx, on, kind, picked, "SELECT "+picked.list("")+" FROM "+table.name+" WHERE "+where, args...)
}

func selectRecords(ctx context.Context, on session.Session, kind handbook.Kind, picked fields, statement string, args ...any) ([]handbook.Record, error) {
	records, err := session.Query(ctx, on, picked.targets, statement, args...)
	for i := range records {
		records[i].Kind = kind
	}
	return records, err
}

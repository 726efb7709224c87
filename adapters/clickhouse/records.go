package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// records is the rowType of a declared dimension. Its shape has the key, SourceVersion
// and UpsertedAt, and then the schema's columns.
type records struct {
	db *DB
	// first is the declaration for good, since the records in flight are made for it.
	first atomic.Pointer[declaration]
}

var keyType = column.Parse("UUID")

func (r *records) bind(ctx context.Context, stored storedTable) (*shape, error) {
	if r.first.Load() == nil {
		d, err := r.db.declare(ctx, stored)
		if err != nil {
			return nil, err
		}
		r.first.CompareAndSwap(nil, d)
	}
	d := r.first.Load()
	s := &shape{key: d.Key, defaulted: d.defaulted}
	own := []dimension.Column{{Name: d.Key, Type: keyType}, {Name: columnSourceVersion, Type: d.Version}, {Name: columnUpsertedAt, Type: d.Time}}
	for _, was := range append(own, d.Columns...) {
		c, _ := stored.column(was.Name)
		now := column.Parse(c.Type)
		if !now.Holds(was.Type) || !c.writable() {
			return nil, fmt.Errorf("has changed: the column %s was %s, and is %s; restart to read the columns again",
				was.Name, was.Type.Name, cmp.Or(c.Type, "gone"))
		}
		s.columns, s.computed = append(s.columns, native.Column{Name: c.Name, Type: now}), append(s.computed, was.Computed)
	}
	return s, nil
}

func (*records) encode(dst []byte, s *shape, row *dimension.Record) ([]byte, dimension.ColumnSet, error) {
	if s.columns == nil {
		return dst, 0, errors.New("the table's columns have not been read")
	}
	version := s.columns[1].Type
	dst, fits := version.AppendInt(keyType.AppendUUID(dst, row.ID), row.SourceVersion)
	if !fits {
		return dst, 0, event.Defectf(event.CodeStoreRefused, "%s must be %s, not %d", columnSourceVersion, version.Want(), row.SourceVersion)
	}
	if dst, fits = s.time.AppendTime(dst, row.UpsertedAt); !fits {
		return dst, 0, event.Defectf(event.CodeStoreRefused, "%s must be %s, not %s", columnUpsertedAt, s.time.Want(), row.UpsertedAt)
	}
	return append(dst, row.Cells...), row.Omitted, nil
}

var setType = column.Parse("UInt64")

func (*records) decode(cells *column.Reader, s *shape, row *dimension.Record) error {
	row.ID = cells.UUID()
	if version := s.columns[1].Type; version.Kind == column.Int {
		row.SourceVersion = cells.Int(version)
	} else {
		row.SourceVersion = int64(min(cells.Uint(version), math.MaxInt64)) //nolint:gosec // Still above any event's.
	}
	row.UpsertedAt = cells.Time(s.time)
	rest := cells.Rest()
	for _, c := range s.columns[3:] {
		cells.Skip(c.Type)
	}
	if row.Cells = bytes.Clone(rest[:len(rest)-len(cells.Rest())]); len(cells.Rest()) > 0 {
		row.Defaulted = dimension.ColumnSet(cells.Uint(setType))
	}
	return nil
}

func (*records) stampTime(row *dimension.Record) *time.Time { return &row.UpsertedAt }

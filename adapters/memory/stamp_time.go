package ingest

import (
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/digest"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// exportedFields is the ports.RowMapper of a store that has none: it takes every
// exported field for stored.
type exportedFields[R dimension.Row] struct{}

func (m exportedFields[R]) Digest(row *R) uint64 {
	timeless := *row
	m.Restamp(&timeless, time.Unix(0, 0))
	return digest.Of(&timeless)
}

// Restamp finds the field behind the Stamp by trying each time.Time.
func (exportedFields[R]) Restamp(row *R, after time.Time) {
	value := reflect.ValueOf(row).Elem()
	if value.Kind() != reflect.Struct {
		return
	}
	later := after.Add(time.Nanosecond).UTC()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Type != reflect.TypeFor[time.Time]() || !field.IsExported() || behindPointer(value.Type(), field.Index) {
			continue
		}
		before := *row
		if value.FieldByIndex(field.Index).Set(reflect.ValueOf(later)); (*row).Stamp().UpsertedAt.Equal(later) {
			return
		}
		*row = before
	}
}

// behindPointer reports whether a promoted field is shared with the copies of its row.
func behindPointer(row reflect.Type, index []int) bool {
	for depth := 1; depth < len(index); depth++ {
		if row.FieldByIndex(index[:depth]).Type.Kind() == reflect.Pointer {
			return true
		}
	}
	return false
}

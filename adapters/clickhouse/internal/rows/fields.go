package rows

import (
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Fields returns the cells that Digest hashes, without the key and the version. A row that does not
// fit its table has none.
func Fields[R any](rowType RowType[R], s *Shape, row *R, omitted dimension.ColumnSet) []audit.Field {
	s = rowType.ShapeOf(s, row)
	omitted &= rowType.Defaulted(row)
	encoded, err := rowType.Encode(nil, s, row)
	if err != nil {
		return nil
	}
	var fields []audit.Field
	cells := column.NewReader(encoded)
	for i, c := range s.Columns {
		value := cells.Value(c.Type)
		if day, ok := value.(time.Time); ok && c.Type.Kind == column.Date {
			value = day.Format(time.DateOnly)
		}
		switch {
		case s.Schema.Roles().Has(c.Name):
		case s.Omits(omitted, i):
			fields = append(fields, audit.Field{Name: c.Name})
		default:
			fields = append(fields, audit.Field{Name: c.Name, Value: audit.ValueOf(value)})
		}
	}
	return fields
}

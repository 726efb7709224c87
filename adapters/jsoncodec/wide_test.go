package jsoncodec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// wide returns a table whose columns share a prefix, and an event that gives each its number, in
// reverse order and another spelling. If parent is not empty, they are the fields of that object.
func wide(columns int, parent string) (*dimension.Schema, event.Message) {
	var declared, fields []string
	for i := range columns {
		declared = append(declared, fmt.Sprintf("%sAttributeValue%d Int64", strings.TrimPrefix(parent+".", "."), i))
		fields = append(fields, fmt.Sprintf(`"attribute_value_%[1]d":%[1]d`, columns-1-i))
	}
	if parent == "" {
		return schemaOf(declared...), eventWith(strings.Join(fields, ","))
	}
	return schemaOf(declared...), eventWith(fmt.Sprintf("%q:{%s}", parent, strings.Join(fields, ",")))
}

func TestEachOfManyColumnsTakesItsOwnField(t *testing.T) {
	for _, parent := range []string{"", "Details"} {
		schema, m := wide(450, parent)
		decode, err := jsoncodec.Declared{}.Decoder(schema)
		must(t, err)
		record, _, err := decode(m)
		must(t, err)
		var want []byte
		for i, c := range schema.Columns {
			want, _ = c.Type.AppendInt(want, int64(i))
		}
		equal(t, "cells", record.Cells, want)
	}
}

func BenchmarkDecodeWideEvents(b *testing.B) {
	for _, parent := range []string{"", "Details"} {
		for _, columns := range []int{15, 450} {
			b.Run(fmt.Sprintf("columns=%d/parent=%s", columns, parent), func(b *testing.B) {
				schema, m := wide(columns, parent)
				decode, err := jsoncodec.Declared{}.Decoder(schema)
				must(b, err)
				for b.Loop() {
					_, _, err := decode(m)
					must(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*columns), "ns/field")
			})
		}
	}
}

package dimension_test

import (
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func schemaOf(columns ...dimension.Column) *dimension.Schema {
	return &dimension.Schema{Key: "Id", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)"), Columns: columns}
}

func TestSchemasAreEqualOnlyIfTheirColumnsAre(t *testing.T) {
	for name, change := range map[string]func(*dimension.Schema){
		"nothing":    func(*dimension.Schema) {},
		"key":        func(s *dimension.Schema) { s.Key = "Key" },
		"version":    func(s *dimension.Schema) { s.Version = column.Parse("Int32") },
		"precision":  func(s *dimension.Schema) { s.Time = column.Parse("DateTime64(6)") },
		"name":       func(s *dimension.Schema) { s.Columns[0].Name = "M" },
		"type":       func(s *dimension.Schema) { s.Columns[0].Type = column.Parse("UInt8") },
		"default":    func(s *dimension.Schema) { s.Columns[0].Default = []byte{0} },
		"expression": func(s *dimension.Schema) { s.Columns[0].Expression = "rand()" },
		"columns":    func(s *dimension.Schema) { s.Columns = nil },
	} {
		n := dimension.Column{Name: "N", Type: column.Parse("Int8")}
		a, b := schemaOf(n), schemaOf(n)
		change(b)
		if want := name == "nothing"; a.Equal(b) != want || (a.Digest() == b.Digest()) != want {
			t.Errorf("with another %s, Equal is %t and the digests are %s and %s", name, a.Equal(b), a.Digest(), b.Digest())
		}
	}
}

func TestARecordIsReadByItsOwnSchema(t *testing.T) {
	small, text := column.Parse("Int8"), column.Parse("String")
	before := schemaOf(dimension.Column{Name: "Gone", Type: text}, dimension.Column{Name: "N", Type: small})
	record := dimension.Record{Schema: schemaOf(dimension.Column{Name: "N", Type: small}, dimension.Column{Name: "Added", Type: text})}
	record.Cells, _ = small.AppendInt(nil, 7)
	record.Cells, _ = text.AppendText(record.Cells, "x")
	if got := fmt.Sprint(before.Values(record), before.Fills(&record)); got != "[<nil> 7] [N Added]" {
		t.Errorf("the values and the filled columns are %s", got)
	}
}

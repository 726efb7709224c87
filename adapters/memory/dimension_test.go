package memory_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAnAlteredTableKeepsItsValuesAndRefusesOutdatedRecords(t *testing.T) {
	text := column.Parse("String")
	before := &dimension.Schema{
		Key: "Id", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)"), Columns: []dimension.Column{{Name: "Name", Type: text}},
	}
	after := *before
	none, _ := text.AppendText(nil, "none")
	after.Columns = []dimension.Column{{Name: "Owner", Type: text, Default: none}, {Name: "Name", Type: text}}
	table := memory.NewDeclared(before)
	rows := []dimension.Record{{ID: dimension.Key{1}}}
	rows[0].Cells, _ = text.AppendText(nil, "Tower")
	if err := table.Insert(t.Context(), rows); err != nil {
		t.Fatal(err)
	}

	table.Alter(&after)
	if err := table.Insert(t.Context(), rows); !errors.Is(err, ports.ErrColumnsChanged) {
		t.Errorf("Insert of an outdated record: %v", err)
	}
	if _, err := table.Screen(t.Context(), rows); !errors.Is(err, ports.ErrColumnsChanged) {
		t.Errorf("Screen of an outdated record: %v", err)
	}
	stored, _ := table.Latest(t.Context(), rows[0].ID)
	if got := fmt.Sprint(after.Values(stored[0]), before.Values(stored[0])); got != "[none Tower] [Tower]" {
		t.Errorf("the row has the values %s", got)
	}

	table.Truncate()
	if count, _ := table.Count(t.Context()); count != 0 {
		t.Errorf("%d rows are left", count)
	}
}

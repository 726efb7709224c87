package native

import (
	"fmt"

	"github.com/uptrace/go-clickhouse/ch/chschema"
)

// texts collects a result of one String column, as a ch.Model.
type texts []string

func (t *texts) ScanBlock(block *chschema.Block) error {
	if block.NumRow == 0 {
		return nil
	}
	rows, ok := block.Columns[0].Value().([]string)
	if !ok || len(block.Columns) != 1 {
		return fmt.Errorf("got %d columns, the first a %s; want one String", len(block.Columns), block.Columns[0].Type)
	}
	*t = append(*t, rows...)
	return nil
}

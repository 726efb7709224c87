package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

func (t *Table[R]) viewName() string { return t.spec.Name + "_latest" }

// latestOf takes one argMax over a tuple, because one for each column would skip NULL and
// bring a cleared value back. Among equal stamps the later insert, which has the greater
// block number, wins as it will in a merge.
func latestOf(expressions []string) string {
	return fmt.Sprintf("argMax(tuple(%s), (%s, %s, _block_number))", strings.Join(expressions, ", "), columnUpsertedAt, columnSourceVersion)
}

// viewSQL follows CREATE VIEW. The key is not in the tuple, so that a filter on it reaches the index.
func (t *Table[R]) viewSQL(p placement, key string, columns []string) string {
	var packed, shown []string
	for _, name := range columns {
		if name == key {
			shown = append(shown, quote(key))
			continue
		}
		packed = append(packed, quote(name))
		shown = append(shown, fmt.Sprintf("tupleElement(_latest, %d) AS %s", len(packed), quote(name)))
	}
	return fmt.Sprintf("%s AS (\nSELECT\n    %s\nFROM (\n    SELECT %s, %s AS _latest\n    FROM %s GROUP BY %[3]s\n))\nCOMMENT '%[6]s'",
		t.db.qualify(t.viewName())+p.onCluster(), strings.Join(shown, ",\n    "), quote(key), latestOf(packed), t.name(), marker)
}

// migrateView makes the view, or makes it again if the table's columns have changed. It leaves
// alone whatever someone else has put under that name.
func (t *Table[R]) migrateView(ctx context.Context, p placement, s *shape, view storedTable) error {
	columns := slices.DeleteFunc(slices.Clone(s.stored.columns), func(c storedColumn) bool { return c.DefaultKind == "EPHEMERAL" })
	create := "CREATE VIEW IF NOT EXISTS "
	if view.exists() {
		ours := checkMarker(view.Comment) == nil
		if !ours || slices.EqualFunc(columns, view.columns, sameColumn) {
			return nil
		}
		create = "CREATE OR REPLACE VIEW "
	}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	if err := t.db.pool.Exec(ctx, create+t.viewSQL(p, s.key, names)); err != nil {
		return fmt.Errorf("make the view %s: %w", t.viewName(), err)
	}
	return nil
}

// sameColumn disregards LowCardinality, which an aggregate may drop.
func sameColumn(a, b storedColumn) bool {
	x, y := column.Parse(a.Type), column.Parse(b.Type)
	return a.Name == b.Name && (a.Type == b.Type || x != nil && y != nil && x.Name == y.Name)
}

package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

func (m Migration) viewName() string { return m.Table + "_latest" }

// viewSQL follows CREATE VIEW. The key is not in the tuple, so that a filter on it reaches the index.
func (m Migration) viewSQL(p placement, key string, columns []string) string {
	var packed, shown []string
	for _, name := range columns {
		if name == key {
			shown = append(shown, sqltext.Quote(key))
			continue
		}
		packed = append(packed, sqltext.Quote(name))
		shown = append(shown, fmt.Sprintf("tupleElement(_latest, %d) AS %s", len(packed), sqltext.Quote(name)))
	}
	return fmt.Sprintf("%s AS (\nSELECT\n    %s\nFROM (\n    SELECT %s, %s AS _latest\n    FROM %s GROUP BY %[3]s\n))\nCOMMENT '%[6]s'",
		m.DB.Qualify(m.viewName())+p.onCluster(), strings.Join(shown, ",\n    "),
		sqltext.Quote(key), rows.LatestSQL(packed), m.DB.Qualify(m.Table), marker)
}

// makeView makes the view, or makes it again if the table's columns have changed. It leaves
// alone whatever someone else has put under that name.
func (m Migration) makeView(ctx context.Context, p placement, shape *rows.Shape, view catalog.Table) error {
	var columns []catalog.Column
	var names []string
	for _, c := range shape.Table.Columns {
		if c.DefaultKind != "EPHEMERAL" {
			columns = append(columns, c)
			names = append(names, c.Name)
		}
	}
	create := "CREATE VIEW IF NOT EXISTS "
	if view.Exists() {
		ours := checkMarker(view) == nil
		if !ours || slices.EqualFunc(columns, view.Columns, sameColumn) {
			return nil
		}
		create = "CREATE OR REPLACE VIEW "
	}
	if err := m.DB.Pool.Exec(ctx, create+m.viewSQL(p, shape.Schema.Key, names)); err != nil {
		return fmt.Errorf("make the view %s: %w", m.viewName(), err)
	}
	return nil
}

// sameColumn disregards LowCardinality, which an aggregate may drop.
func sameColumn(a, b catalog.Column) bool {
	return a.Name == b.Name && plainType(a.Type) == plainType(b.Type)
}

func plainType(name string) string {
	if t := column.Parse(name); t != nil {
		return t.Name
	}
	return name
}

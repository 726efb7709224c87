package migrate

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func (m Migration) viewName() string { return m.Table + "_latest" }

// viewSQL follows CREATE VIEW. The key is not in the tuple, so that a filter on it reaches the index.
func (m Migration) viewSQL(p placement, shape *rows.Shape, columns []string) string {
	key := shape.Schema.Key
	var packed, shown []string
	for _, name := range columns {
		if name == key {
			shown = append(shown, sqltext.Quote(key))
			continue
		}
		packed = append(packed, sqltext.Quote(name))
		value := m.OpenEnum.show(name, fmt.Sprintf("tupleElement(_latest, %d)", len(packed)))
		shown = append(shown, value+" AS "+sqltext.Quote(name))
	}
	return fmt.Sprintf("%s AS (\nSELECT\n    %s\nFROM (\n    SELECT %s, %s AS _latest\n    FROM %s GROUP BY %[3]s\n))\nCOMMENT '%[6]s'",
		m.DB.Qualify(m.viewName())+p.onCluster(), strings.Join(shown, ",\n    "),
		sqltext.Quote(key), shape.LatestSQL(packed), m.DB.Qualify(m.Table), viewComment(shape)+m.OpenEnum.note())
}

// viewComment tells apart the views that have the same columns but pick other rows. That of a
// table with the usual key and order is the bare marker.
func viewComment(shape *rows.Shape) string {
	roles := shape.Schema.Roles()
	if roles == (dimension.Roles{ID: roles.ID}).WithDefaults() && !shape.Schema.ByVersion && len(shape.Table.SortingKey) <= 1 {
		return marker
	}
	return fmt.Sprintf("%s; order %08x", marker, crc32.ChecksumIEEE(fmt.Append(nil, roles.ID, shape.Rank())))
}

// viewColumns returns those of the table that can be read.
func viewColumns(shape *rows.Shape) []catalog.Column {
	return slices.DeleteFunc(slices.Clone(shape.Table.Columns), func(c catalog.Column) bool { return c.DefaultKind == "EPHEMERAL" })
}

// isOutdated reports whether the table's columns, or the order of its rows, have changed since its view was made. It is
// false of whatever someone else has put under that name.
func (m Migration) isOutdated(view catalog.Table, shape *rows.Shape) bool {
	ours := checkMarker(view) == nil
	sameColumns := slices.EqualFunc(m.OpenEnum.retype(viewColumns(shape)), view.Columns, sameColumn)
	return ours && (view.Comment != viewComment(shape)+m.OpenEnum.note() || !sameColumns)
}

// makeView makes the view if it is missing or outdated.
func (m Migration) makeView(ctx context.Context, p placement, shape *rows.Shape, view catalog.Table) error {
	create := "CREATE VIEW IF NOT EXISTS "
	if view.Exists() {
		if !m.isOutdated(view, shape) {
			return nil
		}
		create = "CREATE OR REPLACE VIEW "
	}
	var names []string
	for _, c := range viewColumns(shape) {
		names = append(names, c.Name)
	}
	if err := m.DB.Pool.Exec(ctx, create+m.viewSQL(p, shape, names)); err != nil {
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

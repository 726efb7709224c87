package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// CellSQL returns an expression of type t, which may be nil, in the form that its cell has: with
// each JSON as text.
func CellSQL(expression string, t *column.Type) string {
	if !t.Has(column.JSON) {
		return expression
	}
	return "CAST(" + expression + " AS " + withTexts(t) + ")"
}

func withTexts(t *column.Type) string {
	switch {
	case !t.Has(column.JSON):
		return t.Name
	case t.Kind == column.Array:
		return "Array(" + withTexts(t.Elem) + ")"
	case t.Kind == column.Map:
		return "Map(" + t.Key.Name + ", " + withTexts(t.Elem) + ")"
	case t.Kind == column.Tuple:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = withTexts(f.Type)
		}
		return "Tuple(" + strings.Join(fields, ", ") + ")"
	case t.Nullable:
		return "Nullable(String)"
	}
	return "String"
}

// document is one JSON value in a record.
type document struct {
	row    int
	column string
	text   string
	// apart says that an insert has the server parse the row's documents with no others.
	apart bool
}

// withStoredDocuments has the server parse each JSON value and write it out again, as a read does:
// only the server knows which paths it skips or types, and how it spells them. It replaces each
// record that has JSON by a copy, and returns by index the defects of those that the server refuses.
func withStoredDocuments(
	ctx context.Context, db *database.DB, batch []*dimension.Record, schemaOf func(*dimension.Record) *dimension.Schema,
) (map[int]*event.Defect, error) {
	var all []*document
	byType := map[*column.Type][]*document{}
	var with []int
	var last *dimension.Schema
	var hasJSON bool
	for i, row := range batch {
		if schema := schemaOf(row); schema != last {
			last = schema
			hasJSON = slices.ContainsFunc(schema.Columns, func(c dimension.Column) bool { return c.Type.Has(column.JSON) })
		}
		if !hasJSON {
			continue
		}
		with = append(with, i)
		apart := native.ParsedApart(row.Cells)
		replaceDocuments(last, row, func(name string, t *column.Type, text string) string {
			d := &document{row: i, column: name, text: text, apart: apart}
			all = append(all, d)
			byType[t] = append(byType[t], d)
			return text
		})
	}
	defects := map[int]*event.Defect{}
	for t, documents := range byType {
		if err := parseAll(ctx, db, t, documents, defects); err != nil {
			return nil, err
		}
	}
	for _, i := range with {
		stored := *batch[i]
		stored.Cells = replaceDocuments(schemaOf(&stored), &stored, func(string, *column.Type, string) string {
			next := all[0]
			all = all[1:]
			return next.text
		})
		batch[i] = &stored
	}
	return defects, nil
}

// replaceDocuments returns a row's cells, with what replace makes of each JSON value.
func replaceDocuments(schema *dimension.Schema, row *dimension.Record, replace func(name string, t *column.Type, text string) string) []byte {
	dst := make([]byte, 0, len(row.Cells))
	cells := column.NewReader(row.Cells)
	var walk func(name string, t *column.Type)
	walk = func(name string, t *column.Type) {
		switch {
		case cells.Null(t):
			dst = t.AppendEmpty(dst)
		case t.Kind == column.JSON:
			dst, _ = t.AppendText(dst, replace(name, t, cells.Text(t)))
		case t.Kind == column.Tuple:
			for _, f := range t.Fields {
				walk(name, f.Type)
			}
		case t.Elem != nil:
			n := cells.Len()
			dst = t.AppendLen(dst, n)
			for range n {
				if t.Key != nil {
					walk(name, t.Key)
				}
				walk(name, t.Elem)
			}
		case t.Nullable:
			dst = append(append(dst, 0), cells.Raw(t)...)
		default:
			dst = append(dst, cells.Raw(t)...)
		}
	}
	for _, c := range schema.Columns {
		walk(c.Name, c.Type)
	}
	return dst
}

// parseAll gives each document the text that a read would return. Those of a row that the server
// refuses keep their own.
func parseAll(ctx context.Context, db *database.DB, t *column.Type, documents []*document, defects map[int]*event.Defect) error {
	const bytesPerQuery = 100 << 10
	byRow := event.GroupBy(len(documents), func(i int) int { return documents[i].row })
	for len(byRow) > 0 {
		var some [][]*document
		for size := 0; len(byRow) > 0 && size < bytesPerQuery; byRow = byRow[1:] {
			row := documents[byRow[0][0]:][:len(byRow[0])]
			some = append(some, row)
			for _, d := range row {
				size += len(d.text)
			}
		}
		err := event.Isolate(some,
			func(rows [][]*document) error { return parse(ctx, db, t, rows) },
			func(row []*document, defect *event.Defect) {
				defects[row[0].row] = event.Defectf(event.CodeStoreRefused, "%s is JSON that its column refuses: %.400s", row[0].column, defect.Reason)
			})
		if err != nil {
			return err
		}
	}
	return nil
}

const codeIncorrectData = 117

// parse takes the documents of each row, and puts them in blocks as an insert does.
func parse(ctx context.Context, db *database.DB, t *column.Type, rows [][]*document) error {
	var blocks [][]*document
	var together []*document
	for _, row := range rows {
		if row[0].apart {
			blocks = append(blocks, row)
		} else {
			together = append(together, row...)
		}
	}
	if together != nil {
		blocks = append(blocks, together)
	}
	// JSON has no control characters, so the bytes 0 and 1 can part the documents and the blocks.
	var sent strings.Builder
	for _, block := range blocks {
		separator := "\x01"
		for _, d := range block {
			sent.WriteString(separator + d.text)
			separator = "\x00"
		}
	}
	name := rows[0][0].column
	parsed, err := db.Pool.QueryJSON(ctx, fmt.Sprintf(`SELECT arrayStringConcat(CAST(CAST(
		splitByChar('\0', splitByChar('\x01', %s)[number + 2]) AS Array(%s)) AS Array(String)), '\0')
		FROM numbers(%d) SETTINGS max_block_size = 1, max_threads = 1`, sqltext.Text(sent.String()), t.Name, len(blocks)))
	switch {
	case database.HasCode(err, codeIncorrectData):
		return event.Defectf(event.CodeStoreRefused, "%v", err)
	case err != nil:
		return fmt.Errorf("parse the values of the column %s: %w", name, err)
	}
	documents := slices.Concat(blocks...)
	texts := strings.Split(strings.Join(parsed, "\x00"), "\x00")
	if len(texts) != len(documents) {
		return fmt.Errorf("the server made %d values of the %d in the column %s", len(texts), len(documents), name)
	}
	for i, d := range documents {
		d.text = texts[i]
	}
	return nil
}

package screen

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// screenedRows is what every rule reads in the end: the columns that are sent, and indexColumn.
const screenedRows = "_pinsync_rows"

// rule is what an insert computes for the rows that reach one table or view.
type rule struct {
	from   string
	values []string
	// checks belong to the dimension's own table, where a row still has its index.
	checks []catalog.Check
}

// rules are all that can refuse a table's rows, beside the types of its columns.
type rules struct {
	// own depend on a row alone, so a row that fails one is at fault.
	own []rule
	// outside also read a dictionary, another table or the clock, which may be at fault instead.
	outside []rule
}

// source selects the rows that reach a table.
type source struct {
	columns []string
	sql     string
	// ownSQL is sql with a placeholder in each column that reads outside the row. It is empty
	// behind a view that does.
	ownSQL string
}

func rulesOf(t target, sent []string) rules {
	var r rules
	r.add(t, source{columns: sent, sql: screenedRows, ownSQL: screenedRows}, true)
	return r
}

// add adds the rules of t, and of all that its views reach.
func (r *rules) add(t target, in source, first bool) {
	outside := outsideColumns(t, in)
	own := rule{from: completedSQL(t, in.columns, outside, in.ownSQL, first)}
	whole := completedSQL(t, in.columns, nil, in.sql, first)
	isOwn := func(sql string, tables int) bool {
		return in.ownSQL != "" && !readsOutside(sql, tables) && !mentions(sql, outside...)
	}
	place := func(staysInRow bool, values []string, checks ...catalog.Check) {
		if staysInRow {
			own.values = append(own.values, values...)
			own.checks = append(own.checks, checks...)
			return
		}
		r.outside = append(r.outside, rule{from: whole, values: values, checks: checks})
	}

	var ownColumns []string
	for _, c := range t.Columns {
		switch {
		case c.DefaultKind == "ALIAS":
		case slices.Contains(outside, c.Name):
			place(false, []string{sqltext.Quote(c.Name)})
		default:
			ownColumns = append(ownColumns, sqltext.Quote(c.Name))
		}
	}
	place(in.ownSQL != "", ownColumns)
	for _, key := range t.keys {
		place(isOwn(key, 0), []string{key})
	}
	for _, check := range slices.Concat(t.Checks, nestedChecks(t, in.columns)) {
		if first {
			place(isOwn(check.Condition, 0), nil, check)
			continue
		}
		thrown := fmt.Sprintf("throwIf(NOT ifNull((%s), 0), %s)", check.Condition, sqltext.Literal(violation(t.Storage, check)))
		place(isOwn(check.Condition, 0), []string{thrown})
	}
	if in.ownSQL != "" {
		r.own = append(r.own, own)
	}

	for _, v := range t.views {
		out := source{columns: v.columns, sql: v.over(t.Storage, whole)}
		if isOwn(v.selectSQL, 1) {
			out.ownSQL = v.over(t.Storage, own.from)
			r.own = append(r.own, rule{from: out.ownSQL, values: []string{"*"}})
		} else {
			r.outside = append(r.outside, rule{from: out.sql, values: []string{"*"}})
		}
		if v.into.Exists() {
			r.add(v.into, out, false)
		}
	}
}

// outsideColumns returns the computed columns that read outside the row, also through each other.
func outsideColumns(t target, in source) []string {
	var outside []string
	for found := true; found; {
		found = false
		for _, c := range t.Columns {
			known := slices.Contains(in.columns, c.Name) || slices.Contains(outside, c.Name)
			if !known && (readsOutside(c.Default, 0) || mentions(c.Default, outside...)) {
				outside = append(outside, c.Name)
				found = true
			}
		}
	}
	return outside
}

// nestedChecks say that the arrays of a Nested column have one length.
func nestedChecks(t target, given []string) []catalog.Check {
	lengths := map[string][]string{}
	for _, c := range t.Columns {
		parent, _, dotted := strings.Cut(c.Name, ".")
		// The server gives any other array the right length.
		filled := slices.Contains(given, c.Name) || c.Default != "" && (c.Writable() || c.DefaultKind == "MATERIALIZED")
		if dotted && filled && strings.HasPrefix(c.Type, "Array(") {
			lengths[parent] = append(lengths[parent], "length("+sqltext.Quote(c.Name)+")")
		}
	}
	var checks []catalog.Check
	for _, parent := range slices.Sorted(maps.Keys(lengths)) {
		for _, length := range lengths[parent][1:] {
			checks = append(checks, catalog.Check{Name: "of Nested column " + parent, Condition: lengths[parent][0] + " = " + length})
		}
	}
	return checks
}

// completedSQL selects rows as an insert into t would complete them: a column that is not given
// is the expression that would fill it, unless it is left blank.
func completedSQL(t target, given, blank []string, from string, first bool) string {
	var selected []string
	if first {
		selected = append(selected, indexColumn.Name)
	}
	aliases := []string{"0 AS _pinsync_none"} // WITH needs at least one.
	for _, c := range t.Columns {
		name := sqltext.Quote(c.Name)
		var value string
		switch {
		case slices.Contains(given, c.Name) && first:
			value = name
		case slices.Contains(given, c.Name):
			value = fmt.Sprintf("CAST(%s, %s) AS %[1]s", name, sqltext.Literal(c.Type))
		case c.Default == "" || slices.Contains(blank, c.Name):
			value = fmt.Sprintf("defaultValueOfTypeName(%s) AS %s", sqltext.Literal(c.Type), name)
		default:
			value = fmt.Sprintf("CAST((%s), %s) AS %s", c.Default, sqltext.Literal(c.Type), name)
		}
		if c.DefaultKind == "ALIAS" { // An insert computes one only for an expression that needs it.
			aliases = append(aliases, value)
		} else {
			selected = append(selected, value)
		}
	}
	return fmt.Sprintf("(WITH %s SELECT %s FROM %s)", strings.Join(aliases, ", "), strings.Join(selected, ", "), from)
}

// over returns the view's SELECT with rows in the place of table. They take the table's name,
// which may qualify a column.
func (v view) over(table catalog.FullName, rows string) string {
	source := regexp.MustCompile(fmt.Sprintf("(FROM|JOIN) `?%s`?\\.(`?%s`?)([ ,)]|$)", regexp.QuoteMeta(table.Database), regexp.QuoteMeta(table.Table)))
	return fmt.Sprintf("(WITH %s AS %s SELECT * FROM (%s))", sqltext.Quote(table.Table), rows, source.ReplaceAllString(v.selectSQL, "$1 $2$3"))
}

func violation(table catalog.FullName, check catalog.Check) string {
	return fmt.Sprintf("Constraint %s for table %s.%s is violated. Expression: (%.800s)", check.Name, table.Database, table.Table, check.Condition)
}

// computeSQL is never true, but the server has to compute each value to know.
func (r rule) computeSQL() string {
	values := slices.Clone(r.values)
	for _, check := range r.checks {
		values = append(values, "("+check.Condition+")")
	}
	return "empty(" + sqltext.Cells(strings.Join(values, ", ")) + ")"
}

// violationsSQL selects the index of each row that breaks a check, and that of the first check
// that it breaks. On the way it computes every value.
func (r rule) violationsSQL() string {
	if len(r.checks) == 0 {
		return fmt.Sprintf("SELECT '' FROM %s WHERE %s", r.from, r.computeSQL())
	}
	broken := "-1"
	for i, check := range slices.Backward(r.checks) {
		broken = fmt.Sprintf("if(ifNull((%s), 0), %s, %d)", check.Condition, broken, i)
	}
	computed := rule{values: append([]string{indexColumn.Name}, r.values...)}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s OR %s >= 0",
		sqltext.Cells("tuple("+indexColumn.Name+", toInt64("+broken+"))"), r.from, computed.computeSQL(), broken)
}

// reachedSQL selects a text for each row that gets as far as the rule, and computes every value.
func (r rule) reachedSQL() string {
	return fmt.Sprintf("SELECT toString(%s) FROM %s", r.computeSQL(), r.from)
}

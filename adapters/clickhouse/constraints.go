package clickhouse

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// constraint is a CHECK. The server wrote both parts, so they are SQL as they stand.
type constraint struct{ name, condition string }

var checkPattern = regexp.MustCompile("(?s)^CONSTRAINT (\\w+|`(?:[^`\\\\]|\\\\.)*`) CHECK (.+)$")

// constraints reads a table's from its CREATE statement, as no system table lists them.
func (db *DB) constraints(ctx context.Context, table string) ([]constraint, error) {
	statements, err := values[string](ctx, db, fmt.Sprintf(
		"SELECT create_table_query FROM system.tables WHERE database = %s AND name = %s", nameLiteral(db.name), nameLiteral(table)))
	if err != nil || len(statements) == 0 {
		return nil, err
	}
	_, elements, _ := strings.Cut(statements[0], "(")
	var checks []constraint
	for _, element := range splitList(elements) {
		if match := checkPattern.FindStringSubmatch(element); match != nil {
			checks = append(checks, constraint{name: match[1], condition: match[2]})
		}
	}
	return checks, nil
}

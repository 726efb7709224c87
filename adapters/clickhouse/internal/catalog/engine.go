package catalog

import (
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// Engine is a table's engine. Its parts are SQL, as the server wrote them.
type Engine struct {
	// Name is as in ReplicatedReplacingMergeTree, and empty for a view.
	Name string
	// Arguments lack the Keeper path and the replica's name.
	Arguments []string
	// TTL has the table's rules, each as in "At + toIntervalDay(1) TO DISK 'cold'".
	TTL []string
}

// parseEngine takes the column engine_full of system.tables: a name, perhaps arguments, and
// clauses, of which TTL and SETTINGS are the last.
func parseEngine(text string) Engine {
	tokens := sqltext.Scan(text)
	engine := Engine{Name: tokens.At(0)}
	if strings.HasPrefix(tokens.At(1), "(") {
		for _, argument := range tokens.List() {
			engine.Arguments = append(engine.Arguments, argument.String())
		}
	}
	if engine.family() != engine.Name && len(engine.Arguments) >= 2 && strings.HasPrefix(engine.Arguments[0], "'") {
		engine.Arguments = engine.Arguments[2:]
	}
	_, rules, _ := tokens.Cut("TTL")
	rules, _, _ = rules.Cut("SETTINGS")
	for _, rule := range rules.Split() {
		engine.TTL = append(engine.TTL, rule.String())
	}
	return engine
}

// family is the name without Replicated or Shared, which change nothing about a merge.
func (e Engine) family() string {
	return strings.TrimPrefix(strings.TrimPrefix(e.Name, "Replicated"), "Shared")
}

// Replacing reports whether it is a ReplacingMergeTree, replicated or not.
func (e Engine) Replacing() bool { return e.family() == "ReplacingMergeTree" }

// argument returns "" for one that the engine lacks.
func (e Engine) argument(i int) string {
	if i >= len(e.Arguments) {
		return ""
	}
	return e.Arguments[i]
}

// Version returns the name of a ReplacingMergeTree's version column, or "" if it has none.
func (e Engine) Version() string { return sqltext.Unquote(e.argument(0)) }

// EngineOf returns the ReplacingMergeTree in the text that follows the name in CREATE TABLE.
func EngineOf(ddl string) Engine {
	tokens := sqltext.Scan(ddl)
	for i := range tokens {
		if strings.HasSuffix(tokens.At(i), "ReplacingMergeTree") {
			return parseEngine(tokens[i:].String())
		}
	}
	return Engine{}
}

// keepsRows reports whether a rule of a TTL only moves or recompresses parts. Any other deletes
// rows, or replaces them by an aggregate.
func keepsRows(rule string) bool {
	tokens := sqltext.Scan(rule)
	for _, action := range []string{"TO DISK", "TO VOLUME", "RECOMPRESS"} {
		if _, _, found := tokens.Cut(action); found {
			return true
		}
	}
	return false
}

// Check is a CHECK constraint. Both parts are SQL, as the server wrote them.
type Check struct{ Name, Condition string }

// parseElements returns what only the CREATE TABLE statement tells: the constraints, and the
// columns that have a TTL.
func parseElements(statement string) (checks []Check, expiring []string) {
	for _, element := range sqltext.Scan(statement).List() {
		// The server quotes each column's name, so none is taken for a constraint or an index.
		_, _, hasTTL := element.Cut("TTL")
		switch {
		case element.At(0) == "CONSTRAINT" && element.At(2) == "CHECK":
			checks = append(checks, Check{Name: element.At(1), Condition: element[3:].String()})
		case strings.HasPrefix(element.At(0), "`") && hasTTL:
			expiring = append(expiring, sqltext.Unquote(element.At(0)))
		}
	}
	return checks, expiring
}

// parseKey returns the expressions of a key, without their direction, and with each column's name unquoted.
func parseKey(text string) []string { return appendKey(nil, sqltext.Scan(text).Split()) }

func appendKey(key []string, items []sqltext.Tokens) []string {
	for _, item := range items {
		item, _, _ = item.Cut("DESC")
		last := len(item) - 1
		isTuple := last == 0 || last == 1 && item.At(0) == "tuple"
		if isTuple && strings.HasPrefix(item.At(last), "(") {
			key = appendKey(key, item.List())
		} else {
			key = append(key, sqltext.Unquote(item.String()))
		}
	}
	return key
}

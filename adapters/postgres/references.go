package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// A share lock on a row overtakes a writer that waits for it, whereas advisory locks queue.
// So each row has an advisory lock, its turn, which is taken before the row's own. Safety
// rests on the row locks alone. pinsync_lock_names follows the same protocol.
const (
	turnKey = "tableoid::int, (id % 2147483647)::int"

	// shareTurn counts the turns of its transaction, and takes only the first 32: the
	// server's lock table has no room for all the cities of a bulk import.
	shareTurn = `CASE WHEN set_config('pinsync.turns',
		(coalesce(nullif(current_setting('pinsync.turns', true), ''), '0')::int + 1)::text, true)::int <= 32
		THEN pg_advisory_xact_lock_shared(` + turnKey + `) END`
)

// anyKind has the fields of all kinds, and selectReference each kind's query for them.
var anyKind, selectReference = referenceQueries()

func referenceQueries() (all fields, queries map[handbook.Kind]string) {
	for _, kind := range handbook.Kinds() {
		all = append(all, slices.DeleteFunc(tableOf(kind).all(), all.has)...)
	}
	queries = map[handbook.Kind]string{}
	for _, kind := range handbook.Kinds() {
		table := tableOf(kind)
		source := table.name + " WHERE id = {id}"
		if kind == handbook.Region || kind == handbook.City {
			// The server computes a row's columns, and so takes its turn, before it locks the row.
			source = fmt.Sprintf("(SELECT %s, %s FROM %s FOR SHARE) AS locked", table.all().list(""), shareTurn, source)
		}
		columns := column(all, func(f *field) string {
			if table.all().has(*f) {
				return f.column
			}
			return "NULL::" + f.sqlType
		})
		queries[kind] = fmt.Sprintf("SELECT %d, %s FROM %s", kind, strings.Join(columns, ", "), source)
	}
	return all, queries
}

// ReadReferences takes one statement, whose branches run in key order.
func (t *transaction) ReadReferences(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	var (
		branches []string
		ids      []any
	)
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(keys), handbook.Key.Compare)) {
		if branch, known := selectReference[key.Kind]; known {
			ids = append(ids, key.ID)
			branches = append(branches, strings.Replace(branch, "{id}", fmt.Sprintf("$%d::bigint", len(ids)), 1))
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	targets := func(r *handbook.Record) []any { return append([]any{&r.Kind}, anyKind.targets(r)...) }
	return query(ctx, t.session, targets, strings.Join(branches, " UNION ALL "), ids...)
}

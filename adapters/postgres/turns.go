package postgres

import "fmt"

// A share lock on a row overtakes a writer that waits for it, whereas advisory locks queue.
// So each row has an advisory lock, its turn, which is taken before the row's own. Safety
// rests on the row locks alone. pinsync_lock_names follows the same protocol.
const turnKey = "tableoid::int, (id % 2147483647)::int"

// inTurn wraps a query that has so many shareLocked sources. A transaction counts its turns
// and stops taking them at 32: the server's lock table has no room for all the cities of a
// bulk import. One with no id has locked no row yet, so it is spared the count, which is slow.
func inTurn(sources int, query string) string {
	return fmt.Sprintf(`SELECT found.* FROM (SELECT txid_current_if_assigned() IS NULL OR set_config('pinsync.turns',
		(coalesce(nullif(current_setting('pinsync.turns', true), ''), '0')::int + %d)::text, true)::int <= 32 AS queues) AS turns,
		LATERAL (%s) AS found`, sources, query)
}

// shareLocked is a source of one row, for use within inTurn. The server computes the row's
// columns, and so takes its turn, before it locks the row.
func shareLocked(columns, table, id string) string {
	return fmt.Sprintf("(SELECT %s, CASE WHEN queues THEN pg_advisory_xact_lock_shared(%s) END FROM %s WHERE id = %s FOR SHARE) AS locked",
		columns, turnKey, table, id)
}

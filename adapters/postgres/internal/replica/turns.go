package replica

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// A share lock on a row overtakes a writer that waits for it, whereas advisory locks queue.
// So each row has an advisory lock, its turn, which is taken before the row's own. Safety
// rests on the row locks alone. pinsync_lock_names follows the same protocol.
const (
	turnKey = "tableoid::int, (id % 2147483647)::int"

	// shareTurn belongs in a select list, which the server computes before it locks the row.
	shareTurn = "pg_advisory_xact_lock_shared(" + turnKey + ")"
)

// hasTurns is a condition that counts n more turns, and is false once the transaction is past
// 32: the server's lock table has no room for all the cities of a bulk import. A transaction
// with no id has locked no row yet, so it is spared the count, which is slow.
func hasTurns(n int) string {
	return fmt.Sprintf(`(txid_current_if_assigned() IS NULL OR set_config('pinsync.turns',
		(coalesce(nullif(current_setting('pinsync.turns', true), ''), '0')::int + %d)::text, true)::int <= 32)`, n)
}

// lockInTurn reads one record. It evaluates takeTurn on the row, and then locks it.
func lockInTurn(ctx context.Context, on session.Session, key handbook.Key, pick func(replicaTable) fields, takeTurn, lock string) ([]handbook.Record, error) {
	table := tableOf(key.Kind)
	picked := pick(table)
	return selectRecords(ctx, on, key.Kind, picked, fmt.Sprintf(
		"SELECT %s FROM (SELECT %[1]s, %s FROM %s WHERE id = $1 %s) AS locked", picked.list(""), takeTurn, table.name, lock), key.ID)
}

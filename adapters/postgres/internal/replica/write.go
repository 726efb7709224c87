package replica

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Write implements ports.Tx.
func (t *Tx) Write(ctx context.Context, inserts, updates []handbook.Record, guard handbook.Guard) error {
	if err := t.write(ctx, inserts, insertFrom); err != nil {
		return err
	}
	if guard == handbook.Unguarded {
		return t.write(ctx, updates, overwriteFrom)
	}
	return t.write(ctx, updates, guardedUpdateFrom)
}

func insertFrom(table replicaTable, source string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s", table.name, table.all().list(""), source)
}

// guardedUpdateFrom repeats the version guard, as a backstop to the plan.
func guardedUpdateFrom(table replicaTable, source string) string {
	return overwriteFrom(table, source) + fmt.Sprintf(" AND (%s) <= (%s)", table.version.list("r."), table.version.list("u."))
}

func overwriteFrom(table replicaTable, source string) string {
	content := table.all()[1:]
	return fmt.Sprintf("UPDATE %s AS r SET (%s, synced_at) = (%s, now()) FROM %s WHERE r.id BETWEEN u.id AND u.id",
		table.name, content.list(""), content.list("u."), source)
}

// write runs one statement for each kind among records, which are in key order.
func (t *Tx) write(ctx context.Context, records []handbook.Record, statement func(table replicaTable, source string) string) error {
	for len(records) > 0 {
		kind := records[0].Kind
		n := 1
		for n < len(records) && records[n].Kind == kind {
			n++
		}
		table := tableOf(kind)
		source, arrays := table.all().unnest(records[:n])
		affected, err := t.on.Exec(ctx, statement(table, source), arrays...)
		if err != nil {
			return err
		}
		if affected != n {
			return fmt.Errorf("%w: only %d of %d %s records were written", ports.ErrConflict, affected, n, kind)
		}
		records = records[n:]
	}
	return nil
}

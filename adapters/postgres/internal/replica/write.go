package replica

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Insert implements ports.Tx.
func (t *Tx) Insert(ctx context.Context, records []handbook.Record) error {
	return t.write(ctx, records, insertFrom)
}

func insertFrom(table replicaTable, source string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s", table.name, table.all().list(""), source)
}

// Update repeats the version guard as a backstop to the plan.
func (t *Tx) Update(ctx context.Context, records []handbook.Record) error {
	return t.write(ctx, records, func(table replicaTable, source string) string {
		return overwriteFrom(table, source) + fmt.Sprintf(" AND (%s) <= (%s)", table.version.list("r."), table.version.list("u."))
	})
}

// Overwrite implements ports.Overwriter.
func (t *Tx) Overwrite(ctx context.Context, records []handbook.Record) error {
	return t.write(ctx, records, overwriteFrom)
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

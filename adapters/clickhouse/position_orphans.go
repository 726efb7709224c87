package clickhouse

import (
	"context"
	"fmt"
)

// resetOrphans sets the positions of a table that no longer exists to 0. It looks
// first, so that a migration with nothing to reset needs no right to insert.
func (db *DB) resetOrphans(ctx context.Context, table string) error {
	orphans, err := values[string](ctx, db, "SELECT ConsumerGroup "+db.fromOrphans(table)+" LIMIT 1")
	if err != nil || len(orphans) == 0 {
		return err
	}
	return db.pool.Exec(ctx, db.resetOrphansSQL(table))
}

func (db *DB) resetOrphansSQL(table string) string {
	return fmt.Sprintf("INSERT INTO %[1]s (%[2]s, NextOffset)\nSELECT DISTINCT %[2]s, 0\n%[3]s",
		db.qualify(positionsTable), positionsKey, db.fromOrphans(table))
}

func (db *DB) fromOrphans(table string) string {
	return fmt.Sprintf("FROM %s\nWHERE splitByChar('/', DimensionTable)[1] = %[2]s AND %[2]s NOT IN (SELECT name FROM system.tables WHERE database = %[3]s)",
		db.qualify(positionsTable), nameLiteral(table), nameLiteral(db.name))
}

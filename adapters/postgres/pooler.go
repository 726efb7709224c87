package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// unpreparedBehindPooler gives up prepared statements, which save a quarter of a
// small batch's time, where they would not survive from one transaction to the
// next. A pooler shows itself by greeting clients with a process id of its own.
func unpreparedBehindPooler() []stdlib.OptionOpenDB {
	var pooled atomic.Bool
	before := func(_ context.Context, cfg *pgx.ConnConfig) error {
		if pooled.Load() && cfg.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
			cfg.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		}
		return nil
	}
	after := func(ctx context.Context, conn *pgx.Conn) error {
		if conn.Config().DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
			return nil
		}
		var backend uint32
		err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&backend)
		if err == nil && backend != conn.PgConn().PID() {
			pooled.Store(true)
			err = driver.ErrBadConn // has database/sql connect again
		}
		if err != nil {
			return errors.Join(err, conn.Close(ctx))
		}
		return nil
	}
	return []stdlib.OptionOpenDB{stdlib.OptionBeforeConnect(before), stdlib.OptionAfterConnect(after)}
}

package session

import (
	"context"
	"database/sql"

	"github.com/uptrace/bun"
)

// Pool is a session outside any transaction.
type Pool struct {
	Session
	DB *bun.DB
}

// NewPool returns the pool of db.
func NewPool(db *bun.DB, cfg Config) Pool {
	return Pool{Session: Session{Config: cfg, conn: sqlConn{db.DB}}, DB: db}
}

// Atomically runs fn in a transaction that no project store takes part in.
func (p Pool) Atomically(ctx context.Context, fn func(context.Context, Session) error) error {
	return Transact(ctx, BeginBun(p.DB), p.Config, ReadCommitted, func(ctx context.Context, _ Tx, on Session) error {
		if err := on.SetUp(ctx); err != nil {
			return err
		}
		return fn(ctx, on)
	})
}

// Select starts a query of one of our tables into model.
func (p Pool) Select(table string, model any) *bun.SelectQuery {
	return p.DB.NewSelect().Model(model).ModelTableExpr(table + " AS ?TableAlias")
}

// Scan runs q, in which $1, $2 and so on stand for args, and fills its model.
func (p Pool) Scan(ctx context.Context, q *bun.SelectQuery, args ...any) error {
	ctx, cancel := p.withDeadline(ctx)
	defer cancel()
	var statement string
	if p.Tracer != nil { // It formats q a second time.
		statement = p.Expand(q.String())
	}
	return p.run(ctx, statement, func(ctx context.Context) error { return q.Conn(binder{p.DB.DB, p.Config, args}).Scan(ctx) })
}

// binder adds the schema and the arguments to a query after bun has formatted it.
// So no user's text passes through bun's quoting, and the statement is prepared once.
type binder struct {
	bun.IConn
	cfg  Config
	args []any
}

func (b binder) QueryContext(ctx context.Context, statement string, _ ...any) (*sql.Rows, error) {
	return b.IConn.QueryContext(ctx, b.cfg.Expand(statement), b.args...)
}

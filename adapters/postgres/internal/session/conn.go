package session

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
)

// Tx is a transaction, in each of the forms that it has. The others are nil.
type Tx struct {
	Bun *bun.Tx
	SQL *sql.Tx
	Pgx pgx.Tx
}

func (tx Tx) conn() conn {
	if tx.Pgx != nil {
		return pgxConn{tx.Pgx}
	}
	return sqlConn{tx.SQL}
}

// conn runs statements with bound arguments. All of our SQL in a transaction goes
// through it, and so works on every kind.
type conn interface {
	exec(ctx context.Context, statement string, args []any) (affected int64, err error)
	// query scans each row into targets and then calls scanned.
	query(ctx context.Context, statement string, args, targets []any, scanned func()) error
}

// sqlConn is a *sql.DB or a *sql.Tx. It is never one of bun's, which would format
// the arguments into the statement.
type sqlConn struct{ on bun.IConn }

func (c sqlConn) exec(ctx context.Context, statement string, args []any) (int64, error) {
	result, err := c.on.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (c sqlConn) query(ctx context.Context, statement string, args, targets []any, scanned func()) error {
	rows, err := c.on.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		scanned()
	}
	return rows.Err()
}

type pgxConn struct{ on pgx.Tx }

func (c pgxConn) exec(ctx context.Context, statement string, args []any) (int64, error) {
	tag, err := c.on.Exec(ctx, statement, args...)
	return tag.RowsAffected(), err
}

func (c pgxConn) query(ctx context.Context, statement string, args, targets []any, scanned func()) error {
	rows, err := c.on.Query(ctx, statement, args...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, targets, func() error {
		scanned()
		return nil
	})
	return err
}

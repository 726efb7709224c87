package projects

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/ports"
)

// Factory makes the project store on each transaction. A nil one makes none.
type Factory struct {
	// build reports false if it cannot use the kind of transaction.
	build func(session.Tx) (ports.ProjectStore, bool)
	// errOtherKind says which kind the store needs.
	errOtherKind error
	contents     atomic.Pointer[Contents]
}

// Contents returns what the project store is made of, once a Loan has found that out.
func (f *Factory) Contents() (contents Contents, known bool) {
	if f == nil {
		return Contents{}, true
	}
	if found := f.contents.Load(); found != nil {
		return *found, true
	}
	return Contents{}, false
}

func newFactory(kind string, build func(session.Tx) (ports.ProjectStore, bool)) *Factory {
	return &Factory{
		build:        build,
		errOtherKind: fmt.Errorf("the project store is written on %s, and the joined transaction is of another kind", kind),
	}
}

// OnBun returns the factory of a store that is written on bun. Our tables are among those, and
// run on any kind of transaction. So for another kind, build is given one that has ended.
func OnBun(build func(bun.Tx) ports.ProjectStore) *Factory {
	if build == nil {
		return nil
	}
	return newFactory("bun.Tx", func(tx session.Tx) (ports.ProjectStore, bool) {
		if tx.Bun == nil {
			return build(endedTx()), true
		}
		return build(*tx.Bun), true
	})
}

// OnSQL returns the factory of a store that is written on database/sql.
func OnSQL(build func(*sql.Tx) ports.ProjectStore) *Factory {
	if build == nil {
		return nil
	}
	return newFactory("*sql.Tx", func(tx session.Tx) (ports.ProjectStore, bool) {
		if tx.SQL == nil {
			return nil, false
		}
		return build(tx.SQL), true
	})
}

// OnPgx returns the factory of a store that is written on pgx.
func OnPgx(build func(pgx.Tx) ports.ProjectStore) *Factory {
	if build == nil {
		return nil
	}
	return newFactory("pgx.Tx", func(tx session.Tx) (ports.ProjectStore, bool) {
		if tx.Pgx == nil {
			return nil, false
		}
		return build(tx.Pgx), true
	})
}

// endedTx fails every statement with sql.ErrTxDone, where a zero bun.Tx would panic.
var endedTx = sync.OnceValue(func() bun.Tx {
	db := bun.NewDB(sql.OpenDB(noServer{}), pgdialect.New())
	defer db.Close()
	tx, _ := db.BeginTx(context.Background(), nil)
	_ = tx.Rollback()
	return tx
})

// noServer is as much of a driver as it takes to begin a transaction and end it.
type noServer struct{}

func (n noServer) Connect(context.Context) (driver.Conn, error) { return n, nil }
func (n noServer) Begin() (driver.Tx, error)                    { return n, nil }
func (noServer) Driver() driver.Driver                          { return nil }
func (noServer) Prepare(string) (driver.Stmt, error)            { return nil, sql.ErrTxDone }
func (noServer) Commit() error                                  { return nil }
func (noServer) Rollback() error                                { return nil }
func (noServer) Close() error                                   { return nil }

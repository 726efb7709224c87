package clickhouse

import (
	"context"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/migrate"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/registry"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/round"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// rounds are the reads that a database's tables share when their streams check them.
type rounds struct {
	tables      *round.Read[string, catalog.Tables]
	definitions *round.Read[struct{}, definition.Records]
	replicas    *round.Read[string, replica.Statuses]
	positions   *round.Read[positions.Question, positions.Saved]
	entries     *round.Read[ledgerstore.KindQuestion, ledgerstore.ByKind]
	extents     *round.Read[ledgerstore.RangeQuestion, ledgerstore.ByGroup]
}

func newRounds(db *database.DB) *rounds {
	return &rounds{
		tables: round.NewRead(db, func(ctx context.Context, db *database.DB, names []string) (catalog.Tables, error) {
			return catalog.Read(ctx, db, append(migrate.SharedNames(), names...)...)
		}),
		definitions: round.NewRead(db, func(ctx context.Context, db *database.DB, _ []struct{}) (definition.Records, error) {
			return registry.Read(ctx, db)
		}),
		replicas:  round.NewRead(db, replica.ReadStatuses),
		positions: round.NewRead(db, positions.ReadSaved),
		entries:   round.NewRead(db, ledgerstore.Entries),
		extents:   round.NewRead(db, ledgerstore.Extents),
	}
}

// aggregate is a value of all a table's rows. A round does not compute it again for a table that has not changed.
type aggregate[T any] struct{ last atomic.Pointer[computed[T]] }

type computed[T any] struct {
	of    catalog.Contents
	value T
}

// get returns what compute makes of a table that has these contents.
func (a *aggregate[T]) get(ctx context.Context, contents catalog.Contents, compute func() (T, error)) (T, error) {
	if _, isRound := ports.RoundOf(ctx); !isRound || !contents.Known {
		return compute()
	}
	if last := a.last.Load(); last != nil && last.of == contents {
		return last.value, nil
	}
	value, err := compute()
	if err == nil {
		a.last.Store(&computed[T]{of: contents, value: value})
	}
	return value, err
}

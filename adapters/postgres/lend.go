package postgres

import (
	"context"
	"fmt"
	"reflect"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// lender returns the project store on a transaction, or nil if there is none.
type lender func(tx anyTx, on session) ports.ProjectStore

// ownTable is a project table whose SQL is ours: the built-in one or a mapped one. It
// runs on a session, and so on every kind of transaction.
type ownTable interface {
	within(on session) ports.ProjectStore
	nameRow(ctx context.Context, pool session, place string) string
	checkShape(ctx context.Context) error
	indexWarning(ctx context.Context) (string, error)
}

// lendAs gives factory each transaction as a T. If a host has joined one of another
// kind and asks for its projects, factory gets a zero T: only its result tells
// whether the table is ours, and so needs no T.
func lendAs[T any](factory func(T) ports.ProjectStore, as func(anyTx) (T, bool)) lender {
	return func(tx anyTx, on session) ports.ProjectStore {
		if factory == nil {
			return nil
		}
		lent, fits := as(tx)
		store := factory(lent)
		if own, ok := store.(ownTable); ok {
			return own.within(on)
		}
		switch {
		case store == nil:
			return nil
		case !fits:
			return unusable{fmt.Errorf("the project store is written on %s, and the joined transaction is of another kind", reflect.TypeFor[T]())}
		}
		return guard(store, on)
	}
}

// unusable is a project store that can only say why.
type unusable struct{ why error }

func (u unusable) Find(context.Context, project.Filter, func([]project.Placement) error) error {
	return u.why
}

func (u unusable) Refresh(context.Context, []project.Refresh) ([]event.Outgoing, error) {
	return nil, u.why
}

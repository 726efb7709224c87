package projects

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Loan is a transaction as it is lent to the project store.
//
// A host may put a wrapper of its own around one of our tables. So the loan travels in the
// context of each call to a host's store, and a table of ours that finds it there runs on its
// session and makes itself known.
type Loan struct {
	factory *Factory
	tx      session.Tx
	on      session.Session

	buildOnce sync.Once
	store     ports.ProjectStore
	// tables are those of ours that the store is known to use.
	tables []Table
}

type loanKey struct{}

// Lend returns the loan of a transaction. It calls the factory only when the store is needed.
func (f *Factory) Lend(tx session.Tx, on session.Session) *Loan {
	return &Loan{factory: f, tx: tx, on: on}
}

// Projects implements ports.SaveTx.
func (l *Loan) Projects() ports.ProjectStore {
	l.buildOnce.Do(func() { l.store = l.build() })
	return l.store
}

func (l *Loan) build() ports.ProjectStore {
	if l.factory == nil {
		return nil
	}
	store, fits := l.factory.build(l.tx)
	if !fits {
		return unusableStore{l.factory.errOtherKind}
	}
	switch store := store.(type) {
	case nil:
		return nil
	case tableStore: // No code of the host's lies between, so the settings need not change for it.
		if _, mapped := store.table.(*Mapped); mapped {
			l.on.ExpectHostSQL()
		}
		l.tables = []Table{store.table}
		store.on = l.on
		return store
	default:
		l.on.ExpectHostSQL()
		return hostStore{store, l}
	}
}

// Contents returns what the project store is made of. To reach our tables through a wrapper it
// asks that for no projects, once for each Factory.
func (l *Loan) Contents(ctx context.Context) (Contents, error) {
	if contents, known := l.factory.Contents(); known {
		return contents, nil
	}
	store := l.Projects()
	if store != nil {
		if err := store.Find(ctx, project.Filter{}, func([]project.Placement) error { return nil }); err != nil {
			return Contents{}, err
		}
	}
	contents := Contents{HasStore: store != nil, Tables: slices.Clone(l.tables)}
	l.factory.contents.Store(&contents)
	return contents, nil
}

// GetProject implements ports.SaveTx.
func (l *Loan) GetProject(ctx context.Context, id project.ID) (project.Project, error) {
	table, err := l.builtIn(ctx)
	if err != nil {
		return project.Project{}, err
	}
	found, err := table.Get(ctx, l.on, id)
	if err != nil || len(found) == 0 {
		return project.Project{}, err
	}
	return found[0], nil
}

// PutProject implements ports.SaveTx.
func (l *Loan) PutProject(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error) {
	table, err := l.builtIn(ctx)
	if err != nil {
		return project.Project{}, event.Outgoing{}, err
	}
	return table.put(ctx, l.on, p)
}

// ProjectEvent implements ports.SaveTx. A host's wrapper may spread its projects over several of our tables.
func (l *Loan) ProjectEvent(ctx context.Context, id project.ID) (event.Outgoing, error) {
	contents, err := l.Contents(ctx)
	if err != nil {
		return event.Outgoing{}, err
	}
	if len(contents.Tables) == 0 {
		return event.Outgoing{}, ports.ErrNoProjectPayload
	}
	for _, table := range contents.Tables {
		upserted, err := table.event(ctx, l.on, id)
		if !errors.Is(err, project.ErrNotFound) {
			return upserted, err
		}
	}
	return event.Outgoing{}, fmt.Errorf("%w: %s", project.ErrNotFound, id)
}

func (l *Loan) builtIn(ctx context.Context) (*BuiltIn, error) {
	contents, err := l.Contents(ctx)
	if err != nil {
		return nil, err
	}
	for _, table := range contents.Tables {
		if builtIn, ok := table.(*BuiltIn); ok {
			return builtIn, nil
		}
	}
	return nil, ports.ErrNoBuiltInProjects
}

// NameRow puts a project's id in place of the server's words for a row, if it is one.
func (l *Loan) NameRow(ctx context.Context, pool session.Pool, place string) string {
	for _, table := range l.tables {
		if id := table.projectAt(ctx, pool.Session, place); id != "" {
			return "on project " + id
		}
	}
	return place
}

// tableStore is one of our tables as a ports.ProjectStore.
type tableStore struct {
	table Table
	tx    *sql.Tx
	on    session.Session
}

// In returns table as tx sees it.
func In(table Table, tx bun.Tx, cfg session.Config) ports.ProjectStore {
	return tableStore{table, tx.Tx, session.Join(session.Tx{SQL: tx.Tx}, cfg)}
}

func (s tableStore) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	return s.table.find(ctx, s.borrow(ctx), filter, page)
}

func (s tableStore) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	return s.table.refresh(ctx, s.borrow(ctx), refreshes)
}

// borrow returns the session of the loan in ctx, unless the host has put the table on another transaction.
func (s tableStore) borrow(ctx context.Context) session.Session {
	loan, lent := ctx.Value(loanKey{}).(*Loan)
	if !lent || loan.tx.Bun != nil && loan.tx.SQL != s.tx {
		return s.on
	}
	if !slices.Contains(loan.tables, s.table) {
		loan.tables = append(loan.tables, s.table)
	}
	return loan.on
}

// hostStore is a host's store, whose statements do not pass through our session.
type hostStore struct {
	store ports.ProjectStore
	loan  *Loan
}

// Find has the timeout for each page.
func (h hostStore) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	return h.call(ctx, func(ctx context.Context, callBack session.CallBack) error {
		return h.store.Find(ctx, filter, func(placements []project.Placement) error {
			return callBack(func() error { return page(placements) })
		})
	})
}

func (h hostStore) Refresh(ctx context.Context, refreshes []project.Refresh) (events []event.Outgoing, err error) {
	h.loan.on.NoteHostWrite()
	err = h.call(ctx, func(ctx context.Context, _ session.CallBack) error {
		events, err = h.store.Refresh(ctx, refreshes)
		return err
	})
	return events, err
}

func (h hostStore) call(ctx context.Context, fn func(context.Context, session.CallBack) error) error {
	err := h.loan.on.RunHostCode(context.WithValue(ctx, loanKey{}, h.loan), fn)
	if errors.Is(err, sql.ErrTxDone) && h.loan.tx.Bun == nil && !h.loan.on.InOwnTransaction() { // It was given endedTx.
		return h.loan.factory.errOtherKind
	}
	return err
}

// unusableStore can only say why it cannot be used.
type unusableStore struct{ why error }

func (u unusableStore) Find(context.Context, project.Filter, func([]project.Placement) error) error {
	return u.why
}

func (u unusableStore) Refresh(context.Context, []project.Refresh) ([]event.Outgoing, error) {
	return nil, u.why
}

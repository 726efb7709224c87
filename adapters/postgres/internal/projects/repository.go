package projects

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// builtInStore is the built-in table as a ports.ProjectRepository.
type builtInStore struct {
	tableStore
	builtIn *BuiltIn
}

// repository returns s as a ports.ProjectRepository if its table is the built-in one.
func (s tableStore) repository() ports.ProjectStore {
	if builtIn, ok := s.table.(*BuiltIn); ok {
		return builtInStore{s, builtIn}
	}
	return s
}

func (s builtInStore) Get(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
	return s.builtIn.Get(ctx, s.borrow(ctx), ids...)
}

func (s builtInStore) Save(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error) {
	return s.builtIn.put(ctx, s.borrow(ctx), p)
}

// hostRepository is hostStore for a store that app.SaveProject can use.
type hostRepository struct {
	hostStore
	repository ports.ProjectRepository
}

func guard(store ports.ProjectStore, loan *Loan) ports.ProjectStore {
	if repository, ok := store.(ports.ProjectRepository); ok {
		return hostRepository{hostStore{store, loan}, repository}
	}
	return hostStore{store, loan}
}

func (h hostRepository) Get(ctx context.Context, ids ...project.ID) (projects []project.Project, err error) {
	err = h.call(ctx, func(ctx context.Context, _ session.CallBack) error {
		projects, err = h.repository.Get(ctx, ids...)
		return err
	})
	return projects, err
}

func (h hostRepository) Save(ctx context.Context, p project.Project) (saved project.Project, upserted event.Outgoing, err error) {
	h.loan.on.NoteHostWrite()
	err = h.call(ctx, func(ctx context.Context, _ session.CallBack) error {
		saved, upserted, err = h.repository.Save(ctx, p)
		return err
	})
	return saved, upserted, err
}

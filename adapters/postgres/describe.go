package postgres

import (
	"context"
	"maps"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// Describe implements ports.Store. A mapped table is described by the keys of a config file, and
// a host's wrapper by the table beneath it. The built-in table is definition.BuiltIn if a config
// file could ask for it: in the store's schema, and with jsoncodec.EncodeProject.
func (s *Store) Describe(ctx context.Context) (ports.Description, error) {
	if known := s.description.Load(); known != nil {
		return ports.Description{Place: known.Place, Definition: maps.Clone(known.Definition)}, nil
	}
	database, err := session.QueryValue[string](ctx, s.pool.Session, "SELECT current_database()::text")
	if err != nil {
		return ports.Description{}, err
	}
	place := database + "." + s.pool.Schema

	contents, err := s.projectContents(ctx)
	if sqlstate.IsRejectedStatement(err) {
		// Only a host's own SQL can have failed. It is asked again, in case it wraps a table of ours.
		return ports.Description{Place: place, Definition: definition.Definition{definition.ProjectsKey: definition.GoCode}}, nil
	}
	if err != nil {
		return ports.Description{}, err
	}
	s.description.Store(&ports.Description{Place: place, Definition: contents.Definition(s.pool.Schema)})
	return s.Describe(ctx)
}

// projectContents finds out what the project store is made of.
func (s *Store) projectContents(ctx context.Context) (projects.Contents, error) {
	if contents, known := s.projects.Contents(); known {
		return contents, nil
	}
	var contents projects.Contents
	// The transaction is not read-only, since a host's store may lock what it finds.
	err := s.transact(ctx, session.ReadCommitted, func(ctx context.Context, tx *transaction) (err error) {
		contents, err = tx.Contents(ctx)
		return err
	})
	return contents, err
}

// Definitions implements ports.Registry. The result does not depend on the store's project table.
func (s *Store) Definitions(ctx context.Context) (definition.Records, error) {
	return s.replica.Definitions(ctx)
}

// Define implements ports.Registry.
func (s *Store) Define(ctx context.Context, next definition.Record) error {
	return s.replica.Define(ctx, next)
}

package replica

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/internal/recordjson"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

// Definitions implements ports.Registry.
func (s *Store) Definitions(ctx context.Context) (definition.Records, error) {
	texts, err := session.QueryValues[[]byte](ctx, s.pool.Session, "SELECT record::text FROM {schema}.pinsync_definitions ORDER BY section")
	if err != nil {
		return nil, err
	}
	records := make(definition.Records, len(texts))
	for i, text := range texts {
		records[i], err = recordjson.Unmarshal(text)
		if err != nil {
			return nil, fmt.Errorf("read a record of %s.pinsync_definitions: %w", s.pool.Schema, err)
		}
	}
	return records, nil
}

// Define implements ports.Registry.
func (s *Store) Define(ctx context.Context, next definition.Record) error {
	text, err := recordjson.Marshal(next)
	if err != nil {
		return err
	}
	statement := `UPDATE {schema}.pinsync_definitions SET revision = $2, record = $3::text::json
		WHERE section = $1 AND revision = $2::bigint - 1`
	if next.Revision == 1 {
		statement = `INSERT INTO {schema}.pinsync_definitions (section, revision, record) VALUES ($1, $2, $3::text::json)
			ON CONFLICT (section) DO NOTHING`
	}
	// Under a stricter default than READ COMMITTED, the loser of a race would get an error.
	return s.pool.Atomically(ctx, func(ctx context.Context, on session.Session) error {
		_, err := on.Exec(ctx, statement, next.Section, next.Revision, string(text))
		return err
	})
}

package replica

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// resolvedRow is a row of pinsync_resolved_letters.
type resolvedRow struct {
	Topic           string
	Partition       int32
	SourceOffset    int64
	SourceUnixMilli int64
	Resolution      event.Resolution
}

// Resolutions implements ports.Ledger.
func (s *Store) Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error) {
	var rows []resolvedRow
	err := s.pool.Scan(ctx, s.pool.Select("{schema}.pinsync_resolved_letters", &rows).Where("consumer_group = $1"), group)
	return resolutionsOf(rows), err
}

// ResolutionsOf implements ports.LedgerIndex. Our planner settings and OFFSET 0 keep it
// one index probe for each letter, whatever the statistics say.
func (s *Store) ResolutionsOf(ctx context.Context, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error) {
	// A letter's topic comes from a header. One that is not text cannot be in the table.
	letters = slices.DeleteFunc(slices.Clone(letters), func(o event.Origin) bool {
		return !utf8.ValidString(o.Topic) || strings.ContainsRune(o.Topic, 0)
	})
	var rows []resolvedRow
	err := s.pool.Atomically(ctx, func(ctx context.Context, on session.Session) (err error) {
		rows, err = session.Query(ctx, on, resolvedFields, `
			SELECT u.*, r.resolution
			FROM unnest($2::text[], $3::int[], $4::bigint[], $5::bigint[]) AS u(topic, partition, source_offset, source_unix_milli),
			LATERAL (
				SELECT resolution FROM {schema}.pinsync_resolved_letters
				WHERE (consumer_group, topic, partition, source_offset, source_unix_milli)
					= ($1, u.topic, u.partition, u.source_offset, u.source_unix_milli)
				OFFSET 0) AS r`, append([]any{group}, originArrays(letters)...)...)
		return err
	})
	return resolutionsOf(rows), err
}

func resolvedFields(r *resolvedRow) []any {
	return []any{&r.Topic, &r.Partition, &r.SourceOffset, &r.SourceUnixMilli, &r.Resolution}
}

func resolutionsOf(rows []resolvedRow) map[event.Origin]event.Resolution {
	resolutions := make(map[event.Origin]event.Resolution, len(rows))
	for _, r := range rows {
		resolutions[event.Origin{Topic: r.Topic, Partition: r.Partition, Offset: r.SourceOffset, UnixMilli: r.SourceUnixMilli}] = r.Resolution
	}
	return resolutions
}

// Resolve implements ports.Ledger.
func (s *Store) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO {schema}.pinsync_resolved_letters
			(consumer_group, resolution, topic, partition, source_offset, source_unix_milli)
		SELECT DISTINCT $1::text, $2::text, * FROM unnest($3::text[], $4::int[], $5::bigint[], $6::bigint[])
		ON CONFLICT (consumer_group, topic, partition, source_offset, source_unix_milli)
		DO UPDATE SET resolution = excluded.resolution, resolved_at = now()`,
		append([]any{group, string(how)}, originArrays(letters)...)...)
	return err
}

func originArrays(letters []event.Origin) []any {
	return []any{
		session.Column(letters, func(o *event.Origin) string { return o.Topic }),
		session.Column(letters, func(o *event.Origin) int32 { return o.Partition }),
		session.Column(letters, func(o *event.Origin) int64 { return o.Offset }),
		session.Column(letters, func(o *event.Origin) int64 { return o.UnixMilli }),
	}
}

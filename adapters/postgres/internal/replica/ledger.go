package replica

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// The ledger's table is named for its first kind of entry. entryKey is its primary key, after the group.
const (
	entryKey     = "kind, topic, partition, source_offset, source_unix_milli, topic_id, record_id, record_version"
	entryColumns = entryKey + ", resolution, end_offset, closed"

	selectEntries = "SELECT " + entryColumns + " FROM {schema}.pinsync_resolved_letters WHERE consumer_group = $1 AND kind = $2"
)

func entryFields(e *ledger.Entry) []any {
	return []any{
		&e.Kind, &e.Origin.Topic, &e.Origin.Partition, &e.Origin.Offset, &e.Origin.UnixMilli,
		&e.TopicID, &e.Record, &e.Version, &e.Resolution, &e.End, &e.Closed,
	}
}

// Entries implements ports.Ledger.
func (s *Store) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	return session.Query(ctx, s.pool.Session, entryFields, selectEntries, group, string(kind))
}

// EntriesIn implements ports.Ledger. Our planner settings and OFFSET 0 keep it one index
// scan for each range, whatever the statistics say.
func (s *Store) EntriesIn(ctx context.Context, group string, kind ledger.Kind, ranges []ledger.Range) ([]ledger.Entry, error) {
	// A letter's topic comes from a header. One that is not text cannot be in the table.
	ranges = slices.DeleteFunc(slices.Clone(ranges), func(r ledger.Range) bool {
		return !utf8.ValidString(r.Topic) || strings.ContainsRune(r.Topic, 0)
	})
	if len(ranges) == 0 {
		return nil, nil
	}
	var entries []ledger.Entry
	err := s.pool.Atomically(ctx, func(ctx context.Context, on session.Session) (err error) {
		entries, err = session.Query(ctx, on, entryFields, `
			SELECT e.* FROM unnest($3::text[], $4::int[], $5::bigint[], $6::bigint[]) AS r(topic, partition, first, last),
			LATERAL (`+selectEntries+`
				AND topic = r.topic AND partition = r.partition AND source_offset BETWEEN r.first AND r.last OFFSET 0) AS e`,
			group, string(kind),
			session.Column(ranges, func(r *ledger.Range) string { return r.Topic }),
			session.Column(ranges, func(r *ledger.Range) int32 { return r.Partition }),
			session.Column(ranges, func(r *ledger.Range) int64 { return r.First }),
			session.Column(ranges, func(r *ledger.Range) int64 { return r.Last }))
		return err
	})
	return entries, err
}

// Record implements ports.Ledger. It writes in key order, so that two calls cannot deadlock.
func (s *Store) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	type entry = ledger.Entry
	_, err := s.pool.Exec(ctx, `
		INSERT INTO {schema}.pinsync_resolved_letters (consumer_group, `+entryColumns+`)
		SELECT DISTINCT $1::text, * FROM unnest($2::text[], $3::text[], $4::int[], $5::bigint[], $6::bigint[],
			$7::uuid[], $8::uuid[], $9::bigint[], $10::text[], $11::bigint[], $12::boolean[]) AS u(`+entryColumns+`)
		ORDER BY `+entryKey+`
		ON CONFLICT (consumer_group, `+entryKey+`)
		DO UPDATE SET resolution = excluded.resolution, end_offset = excluded.end_offset, closed = excluded.closed, resolved_at = now()`,
		group,
		session.Column(entries, func(e *entry) string { return string(e.Kind) }),
		session.Column(entries, func(e *entry) string { return e.Origin.Topic }),
		session.Column(entries, func(e *entry) int32 { return e.Origin.Partition }),
		session.Column(entries, func(e *entry) int64 { return e.Origin.Offset }),
		session.Column(entries, func(e *entry) int64 { return e.Origin.UnixMilli }),
		session.UUIDColumn(entries, func(e *entry) uuid.UUID { return e.TopicID }),
		session.UUIDColumn(entries, func(e *entry) uuid.UUID { return e.Record }),
		session.Column(entries, func(e *entry) int64 { return e.Version }),
		session.Column(entries, func(e *entry) string { return string(e.Resolution) }),
		session.Column(entries, func(e *entry) int64 { return e.End }),
		session.Column(entries, func(e *entry) bool { return e.Closed }))
	return err
}

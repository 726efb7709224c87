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
	keyArrays    = "$2::text[], $3::text[], $4::int[], $5::bigint[], $6::bigint[], $7::uuid[], $8::uuid[], $9::bigint[]"

	rangesAndKinds = `unnest($2::text[]) AS k(kind),
		unnest($3::text[], $4::int[], $5::bigint[], $6::bigint[]) WITH ORDINALITY AS r(topic, partition, first, last, n)`
	inRange = ` FROM {schema}.pinsync_resolved_letters WHERE consumer_group = $1 AND kind = k.kind
		AND topic = r.topic AND partition = r.partition AND source_offset BETWEEN r.first AND r.last`
)

func entryFields(e *ledger.Entry) []any {
	return []any{
		&e.Kind, &e.Origin.Topic, &e.Origin.Partition, &e.Origin.Offset, &e.Origin.UnixMilli,
		&e.TopicID, &e.Record, &e.Version, &e.Resolution, &e.End, &e.Closed,
	}
}

// Entries implements ports.Ledger.
func (s *Store) Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	return session.Query(ctx, s.pool.Session, entryFields,
		"SELECT "+entryColumns+" FROM {schema}.pinsync_resolved_letters WHERE consumer_group = $1 AND kind = $2", group, string(kind))
}

// EntriesIn implements ports.Ledger. Our planner settings and OFFSET 0 keep it one index
// scan for each range and kind, whatever the statistics say.
func (s *Store) EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	return queryRanges(ctx, s.pool, entryFields, `
		SELECT e.* FROM `+rangesAndKinds+`, LATERAL (SELECT `+entryColumns+inRange+` OFFSET 0) AS e`,
		group, ranges, kinds)
}

// Extents implements ports.Ledger. It probes the index at both ends of each range, for each kind.
func (s *Store) Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	return queryRanges(ctx, s.pool, rangeFields, `
		SELECT r.topic, r.partition, min(low.source_offset), max(high.source_offset) FROM `+rangesAndKinds+`,
			LATERAL (SELECT source_offset`+inRange+` ORDER BY source_offset LIMIT 1) AS low,
			LATERAL (SELECT source_offset`+inRange+` ORDER BY source_offset DESC LIMIT 1) AS high
		GROUP BY r.n, r.topic, r.partition ORDER BY r.n`,
		group, ranges, kinds)
}

func rangeFields(r *ledger.Range) []any { return []any{&r.Topic, &r.Partition, &r.First, &r.Last} }

// queryRanges runs a statement that is made of rangesAndKinds and inRange.
func queryRanges[T any](
	ctx context.Context, pool session.Pool, fields func(*T) []any, statement, group string, ranges []ledger.Range, kinds []ledger.Kind,
) ([]T, error) {
	ranges = slices.DeleteFunc(slices.Clone(ranges), func(r ledger.Range) bool { return !isText(r.Topic) })
	if len(ranges) == 0 || len(kinds) == 0 {
		return nil, nil
	}
	var rows []T
	err := pool.Atomically(ctx, func(ctx context.Context, on session.Session) (err error) {
		rows, err = session.Query(ctx, on, fields, statement,
			group,
			session.Column(kinds, func(k *ledger.Kind) string { return string(*k) }),
			session.Column(ranges, func(r *ledger.Range) string { return r.Topic }),
			session.Column(ranges, func(r *ledger.Range) int32 { return r.Partition }),
			session.Column(ranges, func(r *ledger.Range) int64 { return r.First }),
			session.Column(ranges, func(r *ledger.Range) int64 { return r.Last }))
		return err
	})
	return rows, err
}

// isText reports whether the table could hold topic. A letter's comes from a header.
func isText(topic string) bool {
	return utf8.ValidString(topic) && !strings.ContainsRune(topic, 0)
}

// Forget implements ports.Ledger. It locks in key order, like Record, with one index probe for each key.
func (s *Store) Forget(ctx context.Context, group string, keys []ledger.Key) error {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k ledger.Key) bool { return !isText(k.Origin.Topic) })
	if len(keys) == 0 {
		return nil
	}
	return s.pool.Atomically(ctx, func(ctx context.Context, on session.Session) error {
		_, err := on.Exec(ctx, `
			DELETE FROM {schema}.pinsync_resolved_letters WHERE ctid = ANY (ARRAY(
				SELECT e.ctid FROM (SELECT * FROM unnest(`+keyArrays+`) AS u(`+entryKey+`) ORDER BY `+entryKey+`) AS k,
				LATERAL (
					SELECT ctid FROM {schema}.pinsync_resolved_letters
					WHERE consumer_group = $1 AND (`+entryKey+`) = (k.kind, k.topic, k.partition,
						k.source_offset, k.source_unix_milli, k.topic_id, k.record_id, k.record_version)
					FOR UPDATE) AS e))`,
			keyArguments(group, keys)...)
		return err
	})
}

// keyArguments returns the group, and what keyArrays stands for.
func keyArguments(group string, keys []ledger.Key) []any {
	type key = ledger.Key
	return []any{
		group,
		session.Column(keys, func(k *key) string { return string(k.Kind) }),
		session.Column(keys, func(k *key) string { return k.Origin.Topic }),
		session.Column(keys, func(k *key) int32 { return k.Origin.Partition }),
		session.Column(keys, func(k *key) int64 { return k.Origin.Offset }),
		session.Column(keys, func(k *key) int64 { return k.Origin.UnixMilli }),
		session.UUIDColumn(keys, func(k *key) uuid.UUID { return k.TopicID }),
		session.UUIDColumn(keys, func(k *key) uuid.UUID { return k.Record }),
		session.Column(keys, func(k *key) int64 { return k.Version }),
	}
}

// Record implements ports.Ledger. It writes in key order, so that two calls cannot deadlock.
func (s *Store) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	type entry = ledger.Entry
	arguments := append(keyArguments(group, session.Column(entries, func(e *entry) ledger.Key { return e.Key })),
		session.Column(entries, func(e *entry) string { return string(e.Resolution) }),
		session.Column(entries, func(e *entry) int64 { return e.End }),
		session.Column(entries, func(e *entry) bool { return e.Closed }))
	_, err := s.pool.Exec(ctx, `
		INSERT INTO {schema}.pinsync_resolved_letters (consumer_group, `+entryColumns+`)
		SELECT DISTINCT $1::text, * FROM unnest(`+keyArrays+`, $10::text[], $11::bigint[], $12::boolean[]) AS u(`+entryColumns+`)
		ORDER BY `+entryKey+`
		ON CONFLICT (consumer_group, `+entryKey+`)
		DO UPDATE SET resolution = excluded.resolution, end_offset = excluded.end_offset, closed = excluded.closed, resolved_at = now()`,
		arguments...)
	return err
}

package postgres

import (
	"context"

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
	err := s.scan(ctx, selectFrom(s.db, "pinsync_resolved_letters", &rows).Where("consumer_group = $1"), group)
	resolutions := make(map[event.Origin]event.Resolution, len(rows))
	for _, r := range rows {
		resolutions[event.Origin{Topic: r.Topic, Partition: r.Partition, Offset: r.SourceOffset, UnixMilli: r.SourceUnixMilli}] = r.Resolution
	}
	return resolutions, err
}

// Resolve implements ports.Ledger.
func (s *Store) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	_, err := s.pool.exec(ctx, `
		INSERT INTO {schema}.pinsync_resolved_letters
			(consumer_group, resolution, topic, partition, source_offset, source_unix_milli)
		SELECT DISTINCT $1::text, $2::text, * FROM unnest($3::text[], $4::int[], $5::bigint[], $6::bigint[])
		ON CONFLICT (consumer_group, topic, partition, source_offset, source_unix_milli)
		DO UPDATE SET resolution = excluded.resolution, resolved_at = now()`,
		group, string(how),
		column(letters, func(o *event.Origin) string { return o.Topic }),
		column(letters, func(o *event.Origin) int32 { return o.Partition }),
		column(letters, func(o *event.Origin) int64 { return o.Offset }),
		column(letters, func(o *event.Origin) int64 { return o.UnixMilli }))
	return err
}

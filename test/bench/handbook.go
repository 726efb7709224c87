package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	handbookCities = 200_000
	// singleCities is fewer: a transaction per event would take minutes a round.
	singleCities = 2_500
	bulkRows     = 5_000
)

// cityEvent is the ith of n new cities followed by n updates.
func cityEvent(i, n int) city { return city{id: int64(1 + i%n), version: int64(1 + i/n)} }

func (l *lab) handbook(ctx context.Context) error {
	n := l.scaled(handbookCities)
	ours, err := l.handbookBacklog(ctx, n)
	if err != nil {
		return err
	}
	single := l.citiesBySQL("a transaction per event", l.scaled(singleCities), 1)
	bulk := l.citiesBySQL("bulk SQL, no Kafka", n, bulkRows)
	if err := l.compete(ctx, fmt.Sprintf("Handbook: %d new cities, then %[1]d updates", n), ours, single, bulk); err != nil {
		return err
	}
	l.ratio("rate, to a transaction per event", ours.rate()/single.rate(), "at least 40")
	l.ratio("rate, to bulk SQL", ours.rate()/bulk.rate(), "at least 0.6")
	return nil
}

func (l *lab) handbookBacklog(ctx context.Context, n int) (*contender, error) {
	topic, err := l.fill(ctx, "cities", 2*n, func(topic string, i int) *kgo.Record { return cityEvent(i, n).record(topic) })
	return &contender{name: "pinsync", run: func(ctx context.Context) (sample, error) {
		return l.onChessboard(ctx, topic, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx); err != nil {
				return sample{}, err
			}
			s, err := l.drain(ctx, c.settings, c.group, topic, 2*n)
			return s, errors.Join(err, c.wantCities(ctx, n))
		})
	}}, err
}

func (c *chessboard) wantCities(ctx context.Context, n int) error {
	return errors.Join(
		c.want(ctx, n, "chessboard.handbook_cities WHERE replica_version = 2 AND name LIKE '%-2'"),
		c.want(ctx, 2*n, "chessboard.pinsync_inbox"))
}

// citiesBySQL writes the same rows and inbox marks with nothing to read or decode.
func (l *lab) citiesBySQL(name string, n, perTransaction int) *contender {
	var batches []cityBatch
	for i := range 2 * n {
		if i%n%perTransaction == 0 {
			batches = append(batches, cityBatch{})
		}
		batches[len(batches)-1].add(cityEvent(i, n))
	}
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		return l.onChessboard(ctx, "unused", func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx); err != nil {
				return sample{}, err
			}
			began := time.Now()
			for _, batch := range batches {
				if err := pgx.BeginFunc(ctx, c, func(tx pgx.Tx) error { return batch.write(ctx, tx) }); err != nil {
					return sample{}, err
				}
			}
			return sample{took: time.Since(began), events: 2 * n}, c.wantCities(ctx, n)
		})
	}}
}

type cityBatch struct {
	marks                  []pgtype.UUID
	ids, regions, versions []int64
	names                  []string
}

func (b *cityBatch) add(c city) {
	b.marks = append(b.marks, pgtype.UUID{Bytes: uuid.New(), Valid: true})
	b.ids, b.regions, b.versions = append(b.ids, c.id), append(b.regions, c.regionID()), append(b.versions, c.version)
	b.names = append(b.names, c.name())
}

func (b *cityBatch) write(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, "INSERT INTO chessboard.pinsync_inbox (mark) SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING", b.marks); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO chessboard.handbook_cities AS c (id, name, region_id, replica_version, country_id, is_archived)
		SELECT *, 643, false FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::bigint[])
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, region_id = excluded.region_id, country_id = excluded.country_id,
			is_archived = excluded.is_archived, replica_version = excluded.replica_version, synced_at = now()
		WHERE c.replica_version < excluded.replica_version`, b.ids, b.names, b.regions, b.versions)
	return err
}

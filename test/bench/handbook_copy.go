package bench

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// citiesByCopy is the ceiling: both versions of each city, with no inbox and nothing to read, decode
// or check. All is encoded and sorted beforehand, and each connection has its own range of ids.
func (l *lab) citiesByCopy(n int) *contender {
	shares := make([]cityShare, connections)
	for i := range n {
		shares[i*connections/n].add(cityEvent(i, n), cityEvent(n+i, n))
	}
	return l.writingCities("ceiling: COPY and one UPDATE, no Kafka", n, "unused", func(ctx context.Context, c *chessboard) (usage, error) {
		var writers errgroup.Group
		for _, share := range shares {
			writers.Go(func() error { return share.write(ctx, c.dsn) })
		}
		return usage{}, writers.Wait()
	})
}

// cityShare is what one connection writes.
type cityShare struct {
	cities                 copyRows
	ids, regions, versions []int64
	names                  []string
}

func (s *cityShare) add(first, second city) {
	s.cities.add(bigint(first.id), []byte(first.name()), bigint(countryID), bigint(first.regionID()), bigint(first.version))
	s.ids, s.names = append(s.ids, second.id), append(s.names, second.name())
	s.regions, s.versions = append(s.regions, second.regionID()), append(s.versions, second.version)
}

func (s *cityShare) write(ctx context.Context, dsn string) error {
	conn, err := pgx.Connect(ctx, dsn)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := s.cities.copyTo(ctx, conn, "chessboard.handbook_cities (id, name, country_id, region_id, replica_version)"); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `
			UPDATE chessboard.handbook_cities AS c SET name = u.name, region_id = u.region, replica_version = u.version, synced_at = now()
			FROM (SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::bigint[]), unnest($4::bigint[])) AS u(id, name, region, version)
			WHERE c.id = u.id`, s.ids, s.names, s.regions, s.versions)
		return err
	})
}

// copyRows are rows in COPY's binary format.
type copyRows []byte

func bigint(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

func (r *copyRows) add(values ...[]byte) {
	*r = binary.BigEndian.AppendUint16(*r, uint16(len(values)))
	for _, value := range values {
		*r = append(binary.BigEndian.AppendUint32(*r, uint32(len(value))), value...)
	}
}

func (r *copyRows) copyTo(ctx context.Context, conn *pgx.Conn, table string) error {
	const header = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" // no flags, no extension
	_, err := conn.PgConn().CopyFrom(ctx, io.MultiReader(strings.NewReader(header), bytes.NewReader(*r)), "COPY "+table+" FROM STDIN BINARY")
	return err
}

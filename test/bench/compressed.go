package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/proxy"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const shortOutage = 3 * time.Second

// compressed measures memory on backlogs that inflate to many times their size.
func (l *lab) compressed(ctx context.Context) error {
	for _, backlog := range []struct {
		name         string
		codec        kgo.CompressionCodec
		events, size int
	}{
		{"zstd", kgo.ZstdCompression(), 1500, 900_000},
		{"zstd", kgo.ZstdCompression(), 60_000, 10_000},
		{"gzip", kgo.GzipCompression(), 1500, 900_000},
		{"lz4", kgo.Lz4Compression(), 1500, 900_000},
		{"snappy", kgo.SnappyCompression(), 1500, 900_000},
	} {
		n := l.scaled(backlog.events)
		fmt.Fprintf(l.out, "\n%d values of %d KB in %s, one round\n", n, backlog.size/1000, backlog.name)
		cities, err := l.fillCompressed(ctx, backlog.codec, n, backlog.size)
		if err != nil {
			return err
		}
		_, err = l.onChessboard(ctx, cities, func(c *chessboard) (sample, error) {
			drainErr := errors.Join(l.drainAfterOutage(ctx, c, cities, n), c.want(ctx, n, "chessboard.handbook_cities"))
			_, err := l.measureCommand(ctx, c.settings, "verify", "handbook")
			return sample{}, errors.Join(drainErr, err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fillCompressed pads each city to about size bytes, with a field that is not stored.
func (l *lab) fillCompressed(ctx context.Context, codec kgo.CompressionCodec, n, size int) (topic string, err error) {
	if topic, err = l.newTopic(ctx, "cities"); err != nil {
		return "", err
	}
	producer, err := kgo.NewClient(kgo.SeedBrokers(l.brokers()...), kgo.ProducerBatchCompression(codec), kgo.MaxBufferedBytes(32<<20))
	if err != nil {
		return "", err
	}
	defer producer.Close()
	padding := `,"Notes":"` + strings.Repeat("x", size) + `"}`
	sent := kgo.AbortingFirstErrPromise(producer)
	for i := range n {
		r := city{id: int64(i + 1), version: 1}.record(topic)
		r.Value = append(r.Value[:len(r.Value)-1], padding...)
		producer.Produce(ctx, r, sent.Promise())
	}
	return topic, sent.Err()
}

// drainAfterOutage cuts a run off from its store just after its first commit.
func (l *lab) drainAfterOutage(ctx context.Context, c *chessboard, topic string, n int) error {
	addr, err := stack.FreeAddr()
	if err != nil {
		return err
	}
	link, err := proxy.Start(addr, l.Postgres.Addr())
	if err != nil {
		return err
	}
	defer link.Cut()
	settings := append(slices.Clone(c.settings), "PINSYNC_POSTGRES_DSN="+strings.Replace(c.dsn, l.Postgres.Addr(), addr, 1))

	s, began := sample{}, time.Now()
	s.usage, err = l.whileRunning(ctx, settings, func(ctx context.Context) error {
		if err := l.awaitCommitted(ctx, c.group, topic, 1); err != nil {
			return err
		}
		link.Cut()
		time.Sleep(shortOutage)
		return errors.Join(link.Heal(ctx), l.awaitCommitted(ctx, c.group, topic, n))
	})
	s.took = time.Since(began)
	l.printOnce("run, through a "+shortOutage.String()+" outage of the store", s)
	return err
}

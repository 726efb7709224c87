package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var codecs = map[string]kgo.CompressionCodec{
	"gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// zeros returns a function that writes one batch of one value, which is so many zeros.
func zeros(t *testing.T, topic string, codec kgo.CompressionCodec) func(partition int32, size int) {
	t.Helper()
	producer := newClient(t, kgo.ProducerBatchCompression(codec), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	return func(partition int32, size int) {
		must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: partition, Value: make([]byte, size)}).FirstErr())
	}
}

// buffered counts the bytes that a client has inflated and not handed over.
type buffered struct{ now, peak atomic.Int64 }

func (b *buffered) OnFetchRecordBuffered(r *kgo.Record) {
	b.peak.Store(max(b.peak.Load(), b.now.Add(int64(len(r.Value)))))
}

func (b *buffered) OnFetchRecordUnbuffered(r *kgo.Record, _ bool) { b.now.Add(-int64(len(r.Value))) }

func TestACompressedBacklogIsInflatedALittleAtATimeAndInTurns(t *testing.T) {
	const partitions, each, size = 3, 30, 900_000
	held := new(buffered)
	broker := newBroker(t, kafka.Config{Options: []kgo.Opt{kgo.WithHooks(held)}})
	topic := newTopic(t, broker, kafka.TopicSpec{Partitions: partitions})
	write := zeros(t, topic, kgo.ZstdCompression())
	for i := range int32(partitions * each) {
		write(i%partitions, size)
	}
	ctx, cancel := context.WithTimeout(t.Context(), stacktest.Patience)
	defer cancel()

	consumer, next := subscribe(t, broker, topic), map[int32]int64{}
	for read := 0; read < partitions*each; {
		deliveries, err := consumer.Poll(ctx, 1000)
		must(t, err)
		for _, d := range deliveries {
			for _, m := range d.Messages {
				if m.Offset != next[m.Partition] || len(m.Value) != size {
					t.Fatalf("got %d bytes at %s, want offset %d", len(m.Value), m.Origin(), next[m.Partition])
				}
				if m.Offset == each-1 && len(next) < partitions {
					t.Errorf("partition %d ended before each had begun: %v", m.Partition, next)
				}
				next[m.Partition]++
				read++
			}
		}
	}
	if peak := held.peak.Load(); peak > 32<<20 {
		t.Errorf("the client held %d bytes", peak)
	}

	bounds, err := broker.Bounds(ctx, topic)
	must(t, err)
	messages, end, err := broker.Read(ctx, bounds[0])
	if err != nil || len(messages) != 3 || end != 3 {
		t.Errorf("a read gave %d messages, up to %d (%v), want 3", len(messages), end, err)
	}
}

func TestABatchPastTheLimitIsRefusedByNameAndHoldsOnlyItsPartition(t *testing.T) {
	for name, codec := range codecs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), stacktest.Patience)
			defer cancel()
			refusals := make(lines, 10)
			broker := newBroker(t, kafka.Config{MaxBatchBytes: 500_000, Logger: slog.New(slog.NewTextHandler(refusals, nil))})
			topic := newTopic(t, broker, kafka.TopicSpec{Partitions: 2})
			write := zeros(t, topic, codec)
			write(0, 1000)
			write(0, 900_000)
			write(0, 1000)
			want := fmt.Sprintf("kafka topic %s: partition 0: the record batch at offset 1 inflates to more than 500000 bytes; "+
				"to read it, raise PINSYNC_KAFKA_MAX_BATCH_BYTES", topic)

			consumer, delivered := subscribe(t, broker, topic), make(chan string, 10)
			stopped := make(chan struct{})
			go func() {
				for {
					deliveries, err := consumer.Poll(ctx, 10)
					if err != nil {
						close(stopped)
						return
					}
					for _, d := range deliveries {
						delivered <- fmt.Sprintf("%d:%d-%d", d.Span.Partition.Index, d.Span.From, d.Span.To)
					}
				}
			}()
			defer func() { cancel(); <-stopped }()
			await(ctx, t, delivered, "0:0-1")
			await(ctx, t, refusals, want)
			write(1, 1000)
			await(ctx, t, delivered, "1:0-1")

			bounds, err := broker.Bounds(ctx, topic)
			must(t, err)
			bounds[0].From = 1
			if _, _, err := broker.Read(ctx, bounds[0]); !errors.Is(err, ports.ErrTooLarge) || !strings.Contains(err.Error(), want) {
				t.Errorf("a read gave %v, want %s", err, want)
			}
			if count, _ := readAll(t, newBroker(t, kafka.Config{}), bounds[0]); count != 2 {
				t.Errorf("with a higher limit, reading gave %d messages, want 2", count)
			}
		})
	}
}

// lines takes a log.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func await(ctx context.Context, t *testing.T, from <-chan string, want string) {
	t.Helper()
	select {
	case got := <-from:
		if !strings.Contains(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	case <-ctx.Done():
		t.Fatalf("got nothing, want %s", want)
	}
}

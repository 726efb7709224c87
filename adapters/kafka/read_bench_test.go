package kafka_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// filledPartition returns a broker, and a partition with count messages of about 500 bytes in batches of batchBytes.
func filledPartition(tb testing.TB, count int, batchBytes int32, codec kgo.CompressionCodec) (*kfake.Cluster, *kafka.Broker, event.Span) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs a broker, which -short rules out")
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(1, faultyTopic))
	must(tb, err)
	tb.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DisableClientMetrics(), kgo.DefaultProduceTopic(faultyTopic),
		kgo.ProducerBatchMaxBytes(batchBytes), kgo.ProducerBatchCompression(codec), kgo.ManualFlushing(), kgo.MaxBufferedRecords(count))
	must(tb, err)
	defer producer.Close()
	for i := range count {
		producer.Produce(tb.Context(), kgo.KeyStringRecord(fmt.Sprint(i), fmt.Sprintf("%0250x%0250x", rand.Uint64(), rand.Uint64())), nil)
	}
	must(tb, producer.Flush(tb.Context()))

	broker, err := kafka.NewBroker(kafka.Config{Brokers: cluster.ListenAddrs()})
	must(tb, err)
	tb.Cleanup(broker.Close)
	bounds, err := broker.Bounds(tb.Context(), faultyTopic)
	must(tb, err)
	return cluster, broker, bounds[0]
}

// readAll returns how many messages span has, and how many reads they took.
func readAll(tb testing.TB, broker *kafka.Broker, span event.Span) (count, reads int) {
	tb.Helper()
	for ; span.From < span.To; reads++ {
		messages, next, err := broker.Read(tb.Context(), span)
		must(tb, err)
		count += len(messages)
		span.From = next
	}
	return count, reads
}

func BenchmarkRead(b *testing.B) {
	for name, codec := range map[string]kgo.CompressionCodec{"plain": kgo.NoCompression(), "lz4": kgo.Lz4Compression()} {
		_, broker, whole := filledPartition(b, 100_000, 16<<10, codec)
		short := event.Span{Partition: whole.Partition, From: 5000, To: 5005}
		for length, span := range map[string]event.Span{"whole": whole, "short": short} {
			b.Run(name+"/"+length, func(b *testing.B) {
				b.ReportAllocs()
				var reads int
				for b.Loop() {
					_, reads = readAll(b, broker, span)
				}
				b.ReportMetric(float64(reads), "reads/op")
			})
		}
	}
}

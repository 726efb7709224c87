package kafka_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// throttleFetches answers count fetches as a broker does whose quota is used up.
func throttleFetches(cluster *kfake.Cluster, count int32, pause time.Duration) {
	var seen atomic.Int32
	cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		if seen.Add(1) > count {
			return nil, nil, false //nolint:nilnil // kfake answers it.
		}
		return &kmsg.FetchResponse{Version: request.GetVersion(), ThrottleMillis: int32(pause.Milliseconds())}, nil, true
	})
}

func TestReadOutlastsAQuota(t *testing.T) {
	const timeout = time.Second
	for name, c := range map[string]struct {
		count int32
		pause time.Duration
	}{"many short pauses": {25, timeout / 10}, "one long pause": {1, 3 * timeout}} {
		t.Run(name, func(t *testing.T) {
			cluster, _, span := filledPartition(t, 10, 16<<10, kgo.NoCompression())
			broker := newBroker(t, kafka.Config{Brokers: cluster.ListenAddrs(), Timeout: timeout})
			throttleFetches(cluster, c.count, c.pause)
			var readers errgroup.Group
			for range 2 { // One waits out the other's pause.
				readers.Go(func() error {
					messages, _, err := broker.Read(t.Context(), span)
					if len(messages) != 10 {
						t.Errorf("got %d messages, want 10", len(messages))
					}
					return err
				})
			}
			must(t, readers.Wait())
		})
	}
}

func TestAThrottledReadEndsWithItsContext(t *testing.T) {
	cluster, broker, span := filledPartition(t, 10, 16<<10, kgo.NoCompression())
	throttleFetches(cluster, 1, time.Hour)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, _, err := broker.Read(ctx, span); !errors.Is(err, kerr.ThrottlingQuotaExceeded) {
		t.Errorf("got %v, want the quota named", err)
	}
}

func TestEmptyFetchesWithNoQuotaFailARead(t *testing.T) {
	cluster, _, span := filledPartition(t, 10, 16<<10, kgo.NoCompression())
	throttleFetches(cluster, 1000, 0)
	broker := newBroker(t, kafka.Config{Brokers: cluster.ListenAddrs(), Timeout: time.Second})
	if _, _, err := broker.Read(t.Context(), span); !errors.Is(err, kerr.OffsetNotAvailable) {
		t.Errorf("got %v, want no progress", err)
	}
}

func TestAScanTakesLargerReadsThanAProbe(t *testing.T) {
	const count = 20_000 // 10 MB
	_, broker, span := filledPartition(t, count, 16<<10, kgo.NoCompression())
	if got, reads := readAll(t, broker, span); got != count || reads > 15 {
		t.Errorf("got %d messages in %d reads, want %d in 15 at most", got, reads, count)
	}
	if messages, _, err := broker.Read(t.Context(), span); err != nil || len(messages) > 200 {
		t.Errorf("a probe got %d messages, %v; want 200 at most", len(messages), err)
	}
}

func TestAFewMessagesDoNotKeepTheirBatchAlive(t *testing.T) {
	liveBytes := func() int64 {
		runtime.GC()
		runtime.GC() // empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for name, codec := range map[string]kgo.CompressionCodec{"plain": kgo.NoCompression(), "lz4": kgo.Lz4Compression()} {
		_, broker, span := filledPartition(t, 2000, 900<<10, codec)
		var kept []event.Message
		before := liveBytes()
		for from := range int64(50) {
			messages, next, err := broker.Read(t.Context(), event.Span{Partition: span.Partition, From: from, To: from + 2})
			if err != nil || len(messages) != 2 || messages[0].Offset != from || len(messages[0].Value) != 500 || next != from+2 {
				t.Fatalf("%s: got %d messages up to %d, %v; want 2 from %d", name, len(messages), next, err, from)
			}
			kept = append(kept, messages...)
		}
		if grown := liveBytes() - before; grown > 10<<20 {
			t.Errorf("%s: %d messages keep %d bytes alive", name, len(kept), grown)
		}
		runtime.KeepAlive(kept)
	}
}

func TestAReadThatIsCutShortLeavesOutAbortedMessages(t *testing.T) {
	cluster, broker, _ := filledPartition(t, 10, 16<<10, kgo.NoCompression())
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DisableClientMetrics(), kgo.DefaultProduceTopic(faultyTopic),
		kgo.TransactionalID("aborting"), kgo.ProducerBatchCompression(kgo.NoCompression()))
	must(t, err)
	defer producer.Close()
	must(t, producer.BeginTransaction())
	for range 10 {
		must(t, producer.ProduceSync(t.Context(), kgo.SliceRecord(make([]byte, 20<<10))).FirstErr())
	}
	must(t, producer.EndTransaction(t.Context(), kgo.TryAbort))
	bounds, err := broker.Bounds(t.Context(), faultyTopic)
	must(t, err)
	if count, _ := readAll(t, broker, bounds[0]); count != 10 {
		t.Errorf("got %d messages, want the 10 that are in no transaction", count)
	}
}

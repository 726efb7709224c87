package acceptance

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	lostEvents   = "pinsync_lost_events_total"
	dimensionLag = "dev_stats_dim_ingest_lag_seconds"
)

// feed is a site that runs one stream, and one of that stream's topics.
type feed struct {
	*site
	stream, source, lagGauge string
}

// onEachFeed runs test on the handbook and on the developer dimension.
func onEachFeed(t *testing.T, l layout, test func(f feed)) {
	t.Helper()
	t.Parallel()
	handbook, dimension := l, l
	handbook.noClickHouse, dimension.noPostgres = true, true
	t.Run("handbook", func(t *testing.T) {
		test(feed{newSite(t, handbook), "handbook", cities, handbookLag})
	})
	t.Run("developer", func(t *testing.T) {
		test(feed{newSite(t, dimension), "developer", developers, dimensionLag})
	})
}

// events returns an event for each of the records from first to last.
func (f feed) events(first, last int) []*kgo.Record {
	return series(last-first+1, func(n int) *kgo.Record {
		if f.source == cities {
			return city(first+n-1, "N", 1)
		}
		return developer(first+n-1, "N", 1)
	})
}

func (f feed) rows() int {
	var count string
	if f.source == cities {
		count = f.query(countCities)
	} else {
		count = f.clickHouse(countDevelopers)
	}
	rows, err := strconv.Atoi(count)
	must(f.T, err)
	return rows
}

func (f feed) awaitStored(rows int) {
	f.Helper()
	f.eventually(fmt.Sprint(rows, " rows"), func() bool { return f.rows() == rows })
}

func (f feed) wantLost(events int) {
	f.Helper()
	equal(f.T, "events that verify finds lost", runJSON[audit](f.site, min(events, 1), "verify", f.stream, "--strict").counts()["lost"], events)
}

func (f feed) wantNotReady(in *instance) {
	f.Helper()
	equal(f.T, "/readyz", in.status("/readyz"), http.StatusServiceUnavailable)
	equal(f.T, "streams that have caught up", in.logged("caught-up", "stream"), nil)
}

func TestEventsThatRetentionRemovesUnreadAreLostUntilAccepted(t *testing.T) {
	onEachFeed(t, layout{}, func(f feed) {
		in := f.start()
		f.consume(f.events(1, 10)...)
		in.stop()
		f.produce(f.events(11, 110)...)
		f.deleteBefore(f.source, 0, 110)
		f.wantLost(100)

		in = f.start()
		in.awaitMetric(100, lostEvents, `stream="`+f.stream+`"`)
		f.awaitCommitted(f.source)
		f.wantLost(100)
		in.stop()

		f.commit(f.source, 10) // as if the commit had been lost, so that the gap is met again
		in = f.start()
		f.consume(f.events(111, 111)...)
		equal(f.T, "events counted again after a restart", in.metric(lostEvents), 0)
		f.wantLost(100)
		f.contains(f.run(0, "verify", f.stream).Stdout, "NOT complete: 100 events lost to retention", "--accept-loss")

		f.run(0, "rebuild", f.stream, "--accept-loss")
		f.wantLost(0)
	})
}

func TestRetentionPassingARunningConsumerIsCounted(t *testing.T) {
	onEachFeed(t, layout{}, func(f feed) {
		in := f.start()
		f.consume(f.events(1, 10)...)
		must(f.T, in.Signal(syscall.SIGSTOP))
		f.produce(f.events(11, 11)...) // a fetch that is waiting may take this one
		f.produce(f.events(12, 111)...)
		f.deleteBefore(f.source, 0, 111)
		must(f.T, in.Signal(syscall.SIGCONT))

		f.awaitCommitted(f.source)
		lost := int(in.metric(lostEvents))
		equal(f.T, "events lost or stored", lost+f.rows(), 111)
		f.wantLost(lost)
	})
}

func TestNewGroupOnATrimmedTopicHasLostNothing(t *testing.T) {
	onEachFeed(t, layout{}, func(f feed) {
		f.produce(f.events(1, 110)...)
		f.deleteBefore(f.source, 0, 100)
		in := f.start()
		in.awaitReady()
		equal(f.T, "rows", f.rows(), 10)
		equal(f.T, lostEvents, in.metric(lostEvents), 0)
		f.wantLost(0)
	})
}

func TestEventsBehindAHangingTransactionAreLag(t *testing.T) {
	onEachFeed(t, layout{}, func(f feed) {
		producer := f.connect(stacktest.Kafka(f.T).Brokers(), kgo.TransactionalID(f.name), kgo.TransactionTimeout(2*stacktest.Patience))
		must(f.T, producer.BeginTransaction())
		f.produceWith(producer, f.events(1, 1)...)
		f.produce(f.events(2, 51)...)

		in := f.start()
		in.awaitAbove(1, f.lagGauge)
		f.contains(f.run(0, "status").Stdout, "open transaction has held up 51 offsets", "from offset 0 of partition 0")
		f.wantNotReady(in)

		must(f.T, producer.EndTransaction(f.Context(), kgo.TryCommit))
		in.awaitReady()
		equal(f.T, "rows", f.rows(), 51)
		in.awaitMetric(0, f.lagGauge)
		f.awaitNoLag()
	})
}

func TestMemberOfAnotherProgramIsReported(t *testing.T) {
	t.Parallel()
	for protocol, balancer := range map[string]kgo.GroupBalancer{"compatible": kgo.CooperativeStickyBalancer(), "incompatible": kgo.RangeBalancer()} {
		t.Run(protocol, func(t *testing.T) {
			onEachFeed(t, layout{}, func(f feed) {
				other := f.connect(stacktest.Kafka(f.T).Brokers(), kgo.ClientID("billing"), kgo.Balancers(balancer),
					kgo.ConsumerGroup(f.group(f.source)), kgo.ConsumeTopics(f.topic(f.source)))
				f.awaitMembers(f.source, 1)
				f.produce(f.events(1, 20)...)
				f.commitAs(other, 20)

				in := f.start()
				in.awaitMetric(1, "pinsync_anomalies_total", `stream="`+f.stream+`"`, `anomaly="foreign-member"`)
				in.awaitAbove(1, f.lagGauge)
				equal(f.T, "warnings", in.logged("foreign-member", "level", "client_id"), []string{"WARN billing"})
				f.contains(f.run(0, "status").Stdout, "billing", "FOREIGN")
				f.wantNotReady(in)

				other.Close()
				f.run(0, "migrate", "--adopt")
				in.awaitReady()
				equal(f.T, "rows", f.rows(), 20)
				equal(f.T, "anomalies", in.metric("pinsync_anomalies_total"), 1)
			})
		})
	}
}

// commitAs has a member of the group read and commit so many events.
func (f feed) commitAs(member *kgo.Client, events int64) {
	f.eventually("the other program to commit", func() bool {
		member.PollFetches(nil) //nolint:staticcheck // a nil context is the client's way not to wait
		return member.CommitUncommittedOffsets(f.Context()) == nil && f.committed(f.source) == events
	})
}

// moveToOldBroker gives a site that has no topics a broker of its own, which speaks
// no more than versions.
func (f feed) moveToOldBroker(versions *kversion.Versions) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.MaxVersions(versions))
	must(f.T, err)
	f.Cleanup(cluster.Close)
	f.kafka = f.connect(cluster.ListenAddrs())
	f.admin = kadm.NewClient(f.kafka)
	f.set("PINSYNC_KAFKA_BROKERS=" + strings.Join(cluster.ListenAddrs(), ","))
	for _, topic := range allTopics {
		f.createTopic(topic, 1, nil)
	}
}

func TestRecreatedTopicIsReadWholeWhenFetchesCarryNoTopicID(t *testing.T) {
	onEachFeed(t, layout{missing: allTopics}, func(f feed) {
		f.moveToOldBroker(kversion.V3_0_0())
		in := f.start()
		f.consume(f.events(1, 20)...)

		// The consumer must not see the topic missing or short, which would give it away.
		must(f.T, in.Signal(syscall.SIGSTOP))
		_, err := f.admin.DeleteTopic(f.Context(), f.topic(f.source))
		must(f.T, err)
		f.createTopic(f.source, 1, nil)
		f.produce(f.events(21, 120)...)
		must(f.T, in.Signal(syscall.SIGCONT))

		f.awaitStored(120)
		f.awaitCommitted(f.source)
		f.awaitNoLag()
		f.wantLost(0)
	})
}

func TestBrokerWithoutTopicIDsIsSaidToBeTooOld(t *testing.T) {
	onEachFeed(t, layout{missing: allTopics}, func(f feed) {
		f.moveToOldBroker(kversion.V2_7_0())
		f.run(0, "status") // of a group that has no member
		in := f.start()
		in.awaitLog("the broker is too old")
		f.consume(f.events(1, 20)...)
		equal(f.T, "rows", f.rows(), 20)
		f.awaitNoLag()
		equal(f.T, "lines that say so", strings.Count(in.log(), "the broker is too old"), 1)
	})
}

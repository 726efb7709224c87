package postgres_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const citiesTopic, lettersTopic = "pin.handbook.cities.v1", "pin.chessboard.handbook-sync-dlq.v1"

const handbookGroup = "pin-chessboard-handbook-sync"

// consumer is the handbook stream on a host's store and a broker in memory.
type consumer struct {
	testHost
	t      *testing.T
	store  *postgres.Store
	broker *memory.Broker
	stream *app.Stream[handbook.Record]
	sent   int

	mu  sync.Mutex
	log strings.Builder
}

// newConsumer has the built-in project table, and stores places.
func newConsumer(t *testing.T) *consumer {
	t.Helper()
	h := newHost(t, "bun")
	return h.consumer(t, migrated(t, h.db, postgres.Config{}))
}

func (h testHost) consumer(t *testing.T, store *postgres.Store) *consumer {
	t.Helper()
	return h.consumerThrough(t, store, store)
}

// consumerThrough has the stream reach store through a wrapper.
func (h testHost) consumerThrough(t *testing.T, store *postgres.Store, wrapper ports.ReplicaStore) *consumer {
	t.Helper()
	c := &consumer{testHost: h, t: t, store: store, broker: memory.NewBroker()}
	for _, topic := range []string{"pin.handbook.countries.v1", "pin.handbook.regions.v1", citiesTopic, "pin.handbook.currencies.v1", lettersTopic} {
		c.broker.CreateTopic(topic, 1)
	}
	c.stream = app.NewHandbookSync(c.broker, wrapper, jsoncodec.DecodeHandbook, app.HandbookConfig{
		Logger: slog.New(slog.NewTextHandler(c, nil)), Retry: app.Backoff{Min: 20 * time.Millisecond, Max: 100 * time.Millisecond},
	})
	must(t, insert(t, store, places()...))
	c.endFirstBacklog()
	return c
}

// endFirstBacklog makes the copy one that began on an empty topic. Events that are sent before
// start then make one batch, and their renames still reach the projects at once.
func (c *consumer) endFirstBacklog() {
	c.t.Helper()
	bounds, err := c.broker.Bounds(c.t.Context(), citiesTopic)
	must(c.t, err)
	start := ledger.StartAt(bounds[0], 0)
	start.Closed = true
	must(c.t, c.store.Record(c.t.Context(), handbookGroup, []ledger.Entry{start}))
}

func (c *consumer) start() {
	var running errgroup.Group
	running.Go(func() error { return c.stream.Run(c.t.Context()) })
	c.t.Cleanup(func() { must(c.t, running.Wait()) })
}

func (c *consumer) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.Write(line)
}

// awaitLog waits for a line with all of parts.
func (c *consumer) awaitLog(parts ...string) {
	c.t.Helper()
	stacktest.Eventually(c.t, fmt.Sprint("a log line with ", parts), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.ContainsFunc(strings.Split(c.log.String(), "\n"), func(line string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
		})
	})
}

func cityEvent(id int64, name string, version int) event.Message {
	return event.Message{Topic: citiesTopic, Value: fmt.Appendf(nil, `{"Id":%d,"Name":%q,"ReplicaVersion":%d}`, id, name, version)}
}

func (c *consumer) send(messages ...event.Message) {
	c.t.Helper()
	for _, err := range c.broker.Publish(c.t.Context(), messages) {
		must(c.t, err)
	}
	c.sent += len(messages)
}

// settle waits until all that was sent is consumed, and wants letters for the given offsets.
func (c *consumer) settle(letters ...int) {
	c.t.Helper()
	stacktest.Eventually(c.t, "the offsets to be committed", func() bool {
		positions, err := c.broker.Committed(c.t.Context(), handbookGroup, citiesTopic)
		must(c.t, err)
		for _, next := range positions {
			return next == int64(c.sent)
		}
		return false
	})
	var got, want []string
	for _, letter := range c.broker.Messages(lettersTopic) {
		i := slices.IndexFunc(letter.Headers, func(h event.Header) bool { return h.Name == "x-original-offset" })
		got = append(got, string(letter.Headers[i].Value))
	}
	for _, offset := range letters {
		want = append(want, fmt.Sprint(offset))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		c.t.Errorf("the letters are of offsets %v, want %v", got, letters)
	}
}

// hold begins a transaction with statement.
func (h testHost) hold(t *testing.T, statement string) pgx.Tx {
	t.Helper()
	tx, err := h.pool.Begin(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = tx.Rollback(t.Context()) })
	_, err = tx.Exec(t.Context(), statement)
	must(t, err)
	return tx
}

func blockedBy(tx pgx.Tx) string { return fmt.Sprint("blocked by pid ", tx.Conn().PgConn().PID()) }

// addProjects gives each of the cities from 1 to n the name Old and a project.
func (c *consumer) addProjects(n int) {
	c.exec(c.t, fmt.Sprintf(`
		INSERT INTO chessboard.handbook_cities (id, name, replica_version) SELECT generate_series(1, %d), 'Old', 1;
		INSERT INTO chessboard.projects (id, developer_id, name, country_id, region_id, region_name, city_id, city_name)
		SELECT lpad(i::text, 32, '0')::uuid, md5(random()::text)::uuid, 'P', 1, 16, 'Tatarstan', i, 'Old' FROM generate_series(1, %[1]d) AS i`, n))
}

package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// engineFlush is also pinsync's in the work with large inserts.
	engineFlush = 500 * time.Millisecond

	twoConsumers = "kafka_num_consumers = 2, kafka_thread_per_consumer = 1"
)

// engineAtItsBest are the fastest settings that were found. They leave the size of a block at its default.
func engineAtItsBest() string {
	return fmt.Sprintf("%s, kafka_flush_interval_ms = %d, kafka_poll_timeout_ms = 100", twoConsumers, engineFlush.Milliseconds())
}

func engineBlocksOf(rows int) string {
	return fmt.Sprintf("kafka_max_block_size = %d, kafka_poll_max_batch_size = %[1]d", rows)
}

// developersByEngine is ClickHouse's Kafka table engine, with a view that feeds the table.
func (l *lab) developersByEngine(name, settings, topic string, n int) *contender {
	if l.Alone {
		return nil
	}
	return l.intoDimension(name, n, func(ctx context.Context, database string) (sample, error) {
		group := l.name("group")
		_, err := l.ClickHouse.Query(ctx, fmt.Sprintf(`
			CREATE TABLE %s.queue (Id UUID, Name String, LegalName Nullable(String), Status String, LogoFileId Nullable(UUID), Version Int64)
			ENGINE = Kafka SETTINGS kafka_broker_list = '%s', kafka_topic_list = '%s', kafka_group_name = '%s', kafka_format = 'JSONEachRow', %s`,
			database, strings.Join(l.brokers(), ","), topic, group, settings))
		if err != nil {
			return sample{}, err
		}
		began := time.Now()
		_, err = l.ClickHouse.Query(ctx, fmt.Sprintf(`
			CREATE MATERIALIZED VIEW %s.feed TO %[1]s.dim_developer AS
			SELECT Id AS DeveloperId, Name, LegalName, Status, LogoFileId, Version AS SourceVersion,
				parseDateTime64BestEffort(_headers.value[indexOf(_headers.name, 'CreatedAt')], 9, 'UTC') AS UpsertedAt
			FROM %[1]s.queue`, database))
		if err == nil {
			err = l.awaitCommitted(ctx, group, topic, n)
		}
		return sample{took: time.Since(began), events: n}, err
	})
}

// nativeBlock has the server encode rows like those of newDeveloper, in the table's types and order.
const nativeBlock = `
	SELECT generateUUIDv4(1) AS DeveloperId, concat('Стройтрест ', toString(number)) AS Name,
		toNullable(concat('ООО «', Name, '»')) AS LegalName, toLowCardinality('Published') AS Status,
		toNullable(generateUUIDv4(2)) AS LogoFileId, toInt64(2) AS SourceVersion, addMicroseconds(now64(9, 'UTC'), number) AS UpsertedAt
	FROM numbers(%d, %d) ORDER BY DeveloperId FORMAT Native`

// developersByBlocks is the ceiling for inserts of so many rows: each is one request,
// whose block is encoded and sorted beforehand.
func (l *lab) developersByBlocks(ctx context.Context, n, rows int) (*contender, error) {
	if l.Alone {
		return nil, nil //nolint:nilnil // compete skips it.
	}
	server := "http://" + l.ClickHouse.HTTPAddr() + "/?"
	defer http.DefaultClient.CloseIdleConnections()
	var blocks [][]byte
	for from := 0; from < n; from += rows {
		block, err := call(ctx, http.MethodPost, server, fmt.Appendf(nil, nativeBlock, from, min(rows, n-from)))
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
	}
	return l.intoDimension("ceiling: Native blocks, no Kafka", n, func(ctx context.Context, database string) (sample, error) {
		defer http.DefaultClient.CloseIdleConnections()
		insert := server + url.Values{
			"query":        {"INSERT INTO " + database + ".dim_developer FORMAT Native"},
			"async_insert": {"0"}, "optimize_on_insert": {"0"},
		}.Encode()
		var inserts errgroup.Group
		inserts.SetLimit(connections)
		began := time.Now()
		for _, block := range blocks {
			inserts.Go(func() error {
				_, err := call(ctx, http.MethodPost, insert, block)
				return err
			})
		}
		err := inserts.Wait()
		return sample{took: time.Since(began), events: n}, err
	}), nil
}

package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	manyStreams     = 20
	eventsPerStream = 100_000

	developerColumns = "Name String, LegalName Nullable(String), Status LowCardinality(String), LogoFileId Nullable(UUID)"
	listingColumns   = `ParentId UUID, Name String, Status Enum8('Available' = 0, 'Sold' = 1), Floor Int16, Area Decimal(7, 2),
		Price Nullable(Decimal(18, 2)), CompletionOn Nullable(Date), Features Array(LowCardinality(String))`
)

func listing(topic string, i int) *kgo.Record {
	id := uuid.NewString()
	return record(topic, id, fmt.Appendf(nil, `{"Id":"%s","ParentId":"%s","Name":"Квартира %d","Status":"Available","Floor":%d,"Area":62.5,`+
		`"Price":%d.50,"CompletionOn":"2027-06-30","Features":["Balcony","Wardrobe"],"Version":1}`, id, uuid.New(), i, i%25, 30_000_000+i), time.Now())
}

// feed is a dimension and its topic. One without columns is the built-in developer.
type feed struct{ name, columns, topic string }

func (l *lab) declared(ctx context.Context) error {
	n := l.scaled(developerEvents)
	topic, err := l.fillDevelopers(ctx, n)
	if err != nil {
		return err
	}
	builtIn := l.dimensions("built in", n, feed{name: "developer", topic: topic})
	declared := l.dimensions("declared", n, feed{"builder", developerColumns, topic})
	if err := l.compete(ctx, fmt.Sprintf("Declared: %d events into the developer's columns", n), builtIn, declared); err != nil {
		return err
	}
	l.ratio("rate, declared to built in", declared.rate()/builtIn.rate())
	return nil
}

// manyDimensions measures the memory of one process that drains them all at once, and then what
// they ask of ClickHouse when they are idle.
func (l *lab) manyDimensions(ctx context.Context) error {
	n := l.scaled(eventsPerStream)
	topic, err := l.fill(ctx, "listings", n, listing)
	if err != nil {
		return err
	}
	feeds := make([]feed, manyStreams)
	for i := range feeds {
		feeds[i] = feed{fmt.Sprint("listing_", i), listingColumns, topic}
	}
	title := fmt.Sprintf("%d dimensions in one process, %d events each", len(feeds), n)
	if err := l.compete(ctx, title, l.dimensions("pinsync", n, feeds...)); err != nil {
		return err
	}
	return l.idleDimensions(ctx, feeds)
}

func (l *lab) idleDimensions(ctx context.Context, feeds []feed) error {
	const settle, measure = time.Minute, 20 * time.Second
	topic, err := l.fill(ctx, "listings", blockRows, listing)
	if err != nil {
		return err
	}
	var names []string
	for i := range feeds {
		feeds[i].topic = topic
		names = append(names, feeds[i].name)
	}
	settings, err := l.prepareFeeds(ctx, l.name("db"), feeds)
	if err != nil {
		return err
	}
	_, err = l.whileRunning(ctx, append(settings, "PINSYNC_VERIFY_EVERY=24h"), func(ctx context.Context) error {
		time.Sleep(settle)
		before, firstErr := l.countQueries(ctx)
		time.Sleep(measure)
		after, err := l.countQueries(ctx)
		l.ratio("ClickHouse queries a second, idle", float64(after-before-1)/measure.Seconds())
		return errors.Join(firstErr, err)
	}, names...)
	return err
}

func (l *lab) countQueries(ctx context.Context) (int, error) {
	count, err := l.ClickHouse.Query(ctx, "SELECT value FROM system.events WHERE event = 'Query'")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// dimensions makes a contender that runs the feeds alone, and must leave n rows of each.
func (l *lab) dimensions(name string, n int, feeds ...feed) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		database := l.name("db")
		settings, err := l.prepareFeeds(ctx, database, feeds)
		if err != nil {
			return sample{}, err
		}
		var parts []string
		for _, f := range feeds {
			parts = append(parts, f.name)
		}
		s, began := sample{events: n * len(feeds)}, time.Now()
		s.usage, err = l.whileRunning(ctx, settings, func(ctx context.Context) error {
			for _, f := range feeds {
				if err := l.awaitCommitted(ctx, database+f.name, f.topic, n); err != nil {
					return err
				}
			}
			s.took = time.Since(began)
			return nil
		}, parts...)
		if err != nil {
			return s, err
		}
		for _, f := range feeds {
			rows, countErr := l.ClickHouse.Query(ctx, "SELECT count() FROM "+database+".dim_"+f.name+" FINAL")
			if rows != strconv.Itoa(n) {
				err = errors.Join(err, countErr, fmt.Errorf("dim_%s has %s rows, want %d", f.name, rows, n))
			}
		}
		_, dropErr := l.ClickHouse.Query(ctx, "DROP DATABASE "+database+" SYNC")
		return s, errors.Join(err, dropErr)
	}}
}

// prepareFeeds makes a migrated database with the feeds' tables, and returns the settings of a run on it.
func (l *lab) prepareFeeds(ctx context.Context, database string, feeds []feed) ([]string, error) {
	if _, err := l.ClickHouse.Query(ctx, "CREATE DATABASE "+database); err != nil {
		return nil, err
	}
	var config strings.Builder
	for _, f := range feeds {
		letters, err := l.newTopic(ctx, "letters")
		if err == nil && f.columns != "" {
			_, err = l.ClickHouse.Query(ctx, fmt.Sprintf(`CREATE TABLE %s.dim_%s (Key UUID, %s, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))
				ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key`, database, f.name, f.columns))
		}
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&config, "  %s: {topic: %s, dlq_topic: %s, group: %s}\n", f.name, f.topic, letters, database+f.name)
	}
	configured, err := l.variant(l.Binary, "dimensions:\n"+config.String())
	if err != nil {
		return nil, err
	}
	settings := configured.settings("PINSYNC_CLICKHOUSE_DSN=" + l.ClickHouse.DSN(database))
	return settings, l.migrate(ctx, settings...)
}

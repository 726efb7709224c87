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
	eventsPerStream = 200_000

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
	l.ratio("rate, declared to built in", declared.rate()/builtIn.rate(), "at least 0.9")
	return l.sixStreams(ctx)
}

func (l *lab) sixStreams(ctx context.Context) error {
	n := l.scaled(eventsPerStream)
	topic, err := l.fillDevelopers(ctx, n)
	if err != nil {
		return err
	}
	feeds := []feed{{name: "developer", topic: topic}}
	for _, name := range []string{"project", "building", "layout_group", "layout", "property_object"} {
		if topic, err = l.fill(ctx, name, n, listing); err != nil {
			return err
		}
		feeds = append(feeds, feed{name, listingColumns, topic})
	}
	title := fmt.Sprintf("Six dimensions in one process, %d events each (goal: under 300 MB)", n)
	return l.compete(ctx, title, l.dimensions("pinsync", n, feeds...))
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

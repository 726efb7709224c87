package bench

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The sink gets its easiest input: fields named as the columns are, so that it needs
// no transform, and one schema for all events, so that none carries its own.
var asColumns = strings.NewReplacer(`"Id"`, `"id"`, `"Name"`, `"name"`, `"CountryId"`, `"country_id"`,
	`"RegionId"`, `"region_id"`, `"IsArchived"`, `"is_archived"`, `"ReplicaVersion"`, `"replica_version"`)

const citySchema = `{"type": "struct", "name": "city", "fields": [
	{"field": "id", "type": "int64"}, {"field": "name", "type": "string"}, {"field": "is_archived", "type": "boolean"},
	{"field": "country_id", "type": "int64", "optional": true}, {"field": "region_id", "type": "int64", "optional": true},
	{"field": "replica_version", "type": "int64"}]}`

// citiesByDebezium returns the sink on w, after one round that warms the JVM. It
// guards no version and writes no inbox mark.
func (l *lab) citiesByDebezium(ctx context.Context, w *worker, n int) (*contender, error) {
	topic, err := l.fill(ctx, "rows", 2*n, func(topic string, i int) *kgo.Record {
		r := cityEvent(i, n).record(topic)
		r.Value = []byte(asColumns.Replace(string(r.Value)))
		return r
	})
	if err != nil {
		return nil, err
	}
	sink := l.writingCities("Kafka Connect, Debezium JDBC sink", n, "unused", func(ctx context.Context, c *chessboard) (usage, error) {
		config, err := sinkConfig(c, topic)
		if err != nil {
			return usage{}, err
		}
		err = w.whileRunning(ctx, c.group, config, func(ctx context.Context) error {
			return l.awaitCommitted(ctx, "connect-"+c.group, topic, 2*n)
		})
		return usage{peakBytes: w.PeakMemory()}, err
	})
	cold, err := sink.run(ctx)
	fmt.Fprintf(l.progress, "not counted: %s: %s\n", sink.name, brief(cold.took))
	return sink, err
}

func sinkConfig(c *chessboard, topic string) (map[string]string, error) {
	dsn, err := url.Parse(c.dsn)
	if err != nil {
		return nil, err
	}
	password, _ := dsn.User.Password()
	return map[string]string{
		"connector.class":                "io.debezium.connector.jdbc.JdbcSinkConnector",
		"topics":                         topic,
		"value.converter":                "org.apache.kafka.connect.json.JsonConverter",
		"value.converter.schema.content": citySchema,

		"connection.url":         "jdbc:postgresql://" + dsn.Host + dsn.RequestURI(),
		"connection.username":    dsn.User.Username(),
		"connection.password":    password,
		"collection.name.format": "chessboard.handbook_cities",
		"schema.evolution":       "none",
		"insert.mode":            "upsert",
		"primary.key.mode":       "record_value",
		"primary.key.fields":     "id",

		"tasks.max":                              strconv.Itoa(connections),
		"batch.size":                             strconv.Itoa(handbookBatch),
		"use.reduction.buffer":                   "true",
		"dialect.postgres.unnest.insert.enabled": "true",
	}, nil
}

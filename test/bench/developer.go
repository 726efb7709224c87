package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/uptrace/go-clickhouse/ch"
)

const (
	developerEvents = 1_000_000
	blockRows       = 1_000
)

type developerRow struct {
	ID            uuid.UUID  `ch:"DeveloperId,type:UUID"`
	Name          string     `ch:"Name"`
	LegalName     *string    `ch:"LegalName"`
	Status        string     `ch:"Status,lc"`
	LogoFileID    *uuid.UUID `ch:"LogoFileId,type:Nullable(UUID)"`
	SourceVersion int64      `ch:"SourceVersion"`
	UpsertedAt    time.Time  `ch:"UpsertedAt,type:DateTime64(9)"`
}

// newDeveloper makes each event another developer's, so that no fold saves a row.
func newDeveloper(i int) developerRow {
	return developerRow{
		ID: uuid.New(), Name: fmt.Sprint("Стройтрест ", i), LegalName: new(fmt.Sprintf("ООО «Стройтрест %d»", i)),
		Status: "Published", LogoFileID: new(uuid.New()), SourceVersion: 1, UpsertedAt: time.Now(),
	}
}

func (d developerRow) record(topic string) *kgo.Record {
	value := fmt.Appendf(nil, `{"Id":"%s","Name":%q,"LegalName":%q,"Status":%q,"LogoFileId":"%s","Version":%d,"FoundedYear":1998}`,
		d.ID, d.Name, *d.LegalName, d.Status, d.LogoFileID, d.SourceVersion)
	return record(topic, d.ID.String(), value, d.UpsertedAt)
}

func (l *lab) developer(ctx context.Context) error {
	n := l.scaled(developerEvents)
	topic, err := l.fillDevelopers(ctx, n)
	if err != nil {
		return err
	}
	ours, engine, bare := l.developersByPinsync(topic, n), l.developersByEngine(topic, n), l.developersByInserts(n)
	if err := l.compete(ctx, fmt.Sprintf("Developer: %d events at %d rows an insert", n, blockRows), ours, engine, bare); err != nil {
		return err
	}
	l.ratio("rate, to the Kafka table engine", ours.rate()/engine.rate(), "at least 2")
	l.ratio("rate, to bare inserts", ours.rate()/bare.rate(), "at least 0.5")
	return nil
}

func (l *lab) fillDevelopers(ctx context.Context, n int) (string, error) {
	return l.fill(ctx, "developers", n, func(topic string, i int) *kgo.Record { return newDeveloper(i).record(topic) })
}

func (l *lab) developerBacklog(ctx context.Context, n int) (*contender, error) {
	topic, err := l.fillDevelopers(ctx, n)
	return l.developersByPinsync(topic, n), err
}

// intoDimension makes a contender that must leave n rows in a fresh dim_developer.
func (l *lab) intoDimension(name string, n int, measure func(ctx context.Context, database string) (sample, error)) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		database := l.name("db")
		if err := l.migrate(ctx, "PINSYNC_CLICKHOUSE_DSN="+l.ClickHouse.DSN(database)); err != nil {
			return sample{}, err
		}
		s, err := measure(ctx, database)
		if err != nil {
			return s, err
		}
		rows, err := l.ClickHouse.Query(ctx, "SELECT count() FROM "+database+".dim_developer FINAL WHERE UpsertedAt > '2020-01-01'")
		if err == nil && rows != strconv.Itoa(n) {
			err = fmt.Errorf("dim_developer has %s rows, want %d", rows, n)
		}
		_, dropErr := l.ClickHouse.Query(ctx, "DROP DATABASE "+database+" SYNC")
		return s, errors.Join(err, dropErr)
	}}
}

// developerSettings are those of a run on a database, with a group of its own.
func (l *lab) developerSettings(ctx context.Context, database, group, topic string) ([]string, error) {
	letters, err := l.newTopic(ctx, "letters")
	return l.settings("PINSYNC_CLICKHOUSE_DSN="+l.ClickHouse.DSN(database),
		"PINSYNC_DEVELOPER_GROUP="+group, "PINSYNC_DEVELOPER_TOPIC="+topic, "PINSYNC_DEVELOPER_DLQ_TOPIC="+letters), err
}

func (l *lab) developersByPinsync(topic string, n int) *contender {
	return l.intoDimension("pinsync", n, func(ctx context.Context, database string) (sample, error) {
		group := l.name("group")
		settings, err := l.developerSettings(ctx, database, group, topic)
		if err != nil {
			return sample{}, err
		}
		return l.drain(ctx, settings, group, topic, n)
	})
}

func (l *lab) developersByEngine(topic string, n int) *contender {
	return l.intoDimension("ClickHouse's Kafka table engine", n, func(ctx context.Context, database string) (sample, error) {
		group := l.name("group")
		_, err := l.ClickHouse.Query(ctx, fmt.Sprintf(`
			CREATE TABLE %s.queue (Id UUID, Name String, LegalName Nullable(String), Status String, LogoFileId Nullable(UUID), Version Int64)
			ENGINE = Kafka SETTINGS kafka_broker_list = '%s', kafka_topic_list = '%s', kafka_group_name = '%s',
				kafka_format = 'JSONEachRow', kafka_max_block_size = %d, kafka_poll_max_batch_size = %[5]d`,
			database, strings.Join(l.brokers(), ","), topic, group, blockRows))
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

func (l *lab) developersByInserts(n int) *contender {
	rows := make([]developerRow, n)
	for i := range rows {
		rows[i] = newDeveloper(i)
	}
	return l.intoDimension("bare inserts, no Kafka", n, func(ctx context.Context, database string) (sample, error) {
		db := ch.Connect(ch.WithDSN(l.ClickHouse.DSN(database)), ch.WithQuerySettings(map[string]any{"async_insert": 0}))
		defer db.Close()
		began := time.Now()
		for block := range slices.Chunk(rows, blockRows) {
			// The client is not safe to cancel in the middle of an insert.
			_, err := db.NewInsert().Model(&block).ModelTableExpr("dim_developer").Exec(context.WithoutCancel(ctx))
			if err = errors.Join(err, ctx.Err()); err != nil {
				return sample{}, err
			}
		}
		return sample{took: time.Since(began), events: n}, nil
	})
}

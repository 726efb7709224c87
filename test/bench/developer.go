package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	developerEvents = 1_000_000
	blockRows       = 1_000
	largeBlockRows  = 50_000
)

type developerRow struct {
	ID            uuid.UUID
	Name          string
	LegalName     *string
	Status        string
	LogoFileID    *uuid.UUID
	SourceVersion int64
	UpsertedAt    time.Time
}

// newDeveloper makes each event another developer's, so that no fold saves a row.
func newDeveloper(i int) developerRow {
	return developerRow{
		ID: uuid.New(), Name: fmt.Sprint("Стройтрест ", i), LegalName: new(fmt.Sprintf("ООО «Стройтрест %d»", i)),
		Status: "Published", LogoFileID: new(uuid.New()), SourceVersion: 2, UpsertedAt: time.Now(),
	}
}

// asSent holds for the row of each newDeveloper, and of no draft.
const asSent = `startsWith(Name, 'Стройтрест ') AND startsWith(LegalName, concat('ООО «', Name, '»')) AND Status = 'Published'
	AND notEmpty(LogoFileId) AND SourceVersion = 2 AND UpsertedAt > '2020-01-01'`

func (d developerRow) record(topic string) *kgo.Record {
	value := fmt.Appendf(nil, `{"Id":"%s","Name":%q,"LegalName":%q,"Status":%q,"LogoFileId":"%s","Version":%d,"FoundedYear":1998}`,
		d.ID, d.Name, *d.LegalName, d.Status, d.LogoFileID, d.SourceVersion)
	return record(topic, d.ID.String(), value, d.UpsertedAt)
}

func (l *lab) developer(ctx context.Context) error {
	n := l.scaled(developerEvents)
	topic, fillErr := l.fillDevelopers(ctx, n)
	ceiling, err := l.developersByBlocks(ctx, n, blockRows)
	if err := errors.Join(fillErr, err); err != nil {
		return err
	}
	ours := l.developersByPinsync(topic, n)
	engine := l.developersByEngine("ClickHouse's Kafka engine", engineBlocksOf(blockRows), topic, n)
	doubled := l.developersByEngine("the same, with two consumers", engineBlocksOf(blockRows)+", "+engineAtItsBest(), topic, n)
	if err := l.compete(ctx, fmt.Sprintf("Developer: %d events at %d rows an insert", n, blockRows), ours, engine, doubled, ceiling); err != nil {
		return err
	}
	l.ratio("rate, to the Kafka engine", engine.seconds()/ours.seconds())
	l.ratio("rate, to it with two consumers", doubled.seconds()/ours.seconds())
	l.ratio("rate, to the ceiling", ceiling.seconds()/ours.seconds())
	return nil
}

func (l *lab) developerInLargeInserts(ctx context.Context) error {
	n := l.scaled(developerEvents)
	topic, fillErr := l.fillDevelopers(ctx, n)
	ceiling, err := l.developersByBlocks(ctx, n, largeBlockRows)
	if err := errors.Join(fillErr, err); err != nil {
		return err
	}
	l.extra = largeInserts()
	ours := l.developersByPinsync(topic, n)
	engine := l.developersByEngine("ClickHouse's Kafka engine at its best", engineAtItsBest(), topic, n)
	if err := l.compete(ctx, fmt.Sprintf("Developer: %d events at %d rows an insert", n, largeBlockRows), ours, engine, ceiling); err != nil {
		return err
	}
	l.ratio("rate, to the Kafka engine at its best", engine.seconds()/ours.seconds())
	l.ratio("rate, to the ceiling", ceiling.seconds()/ours.seconds())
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
		rows, err := l.ClickHouse.Query(ctx, "SELECT count() FROM "+database+".dim_developer FINAL WHERE "+asSent)
		if err == nil && rows != strconv.Itoa(n) {
			err = fmt.Errorf("dim_developer has %s right rows, want %d", rows, n)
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
	return l.drainDevelopers("pinsync", topic, n, n)
}

// drainDevelopers makes a contender that must turn a topic's events into so many rows.
func (l *lab) drainDevelopers(name, topic string, events, rows int) *contender {
	return l.intoDimension(name, rows, func(ctx context.Context, database string) (sample, error) {
		group := l.name("group")
		settings, err := l.developerSettings(ctx, database, group, topic)
		if err != nil {
			return sample{}, err
		}
		return l.drain(ctx, settings, group, topic, events)
	})
}

// consumeDevelopers reads a topic in large inserts, where that is not what is measured. It returns
// the default settings for the copy.
func (l *lab) consumeDevelopers(ctx context.Context, database, topic string, events int) ([]string, error) {
	group := l.name("group")
	settings, err := l.developerSettings(ctx, database, group, topic)
	if err != nil {
		return nil, err
	}
	_, err = l.drain(ctx, slices.Concat(settings, largeInserts()), group, topic, events)
	return settings, err
}

func largeInserts() []string {
	return []string{fmt.Sprint("PINSYNC_DEVELOPER_BATCH_SIZE=", largeBlockRows), fmt.Sprint("PINSYNC_DEVELOPER_FLUSH_AFTER=", engineFlush)}
}

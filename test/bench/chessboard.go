package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
)

// chessboard is a fresh, migrated database, and the settings of a run on it.
type chessboard struct {
	*pgx.Conn
	dsn, group, projectsTopic string
	settings                  []string
}

// onChessboard calls measure on a database of its own, for a run that reads the
// given topic of cities.
func (l *lab) onChessboard(ctx context.Context, cities string, measure func(*chessboard) (sample, error)) (s sample, err error) {
	database := l.name("db")
	c := &chessboard{dsn: l.Postgres.DSN(database), group: l.name("group")}
	c.settings = l.settings("PINSYNC_POSTGRES_DSN="+c.dsn, "PINSYNC_HANDBOOK_GROUP="+c.group, "PINSYNC_HANDBOOK_CITIES_TOPIC="+cities)
	for _, setting := range []string{"HANDBOOK_COUNTRIES", "HANDBOOK_REGIONS", "HANDBOOK_CURRENCIES", "HANDBOOK_DLQ", "OUTBOX"} {
		topic, err := l.newTopic(ctx, "topic")
		if err != nil {
			return s, err
		}
		if c.settings = append(c.settings, "PINSYNC_"+setting+"_TOPIC="+topic); setting == "OUTBOX" {
			c.projectsTopic = topic
		}
	}
	if err := l.migrate(ctx, c.settings...); err != nil {
		return s, err
	}
	if c.Conn, err = pgx.Connect(ctx, c.dsn); err != nil {
		return s, err
	}
	defer func() {
		_, dropErr := l.admin.DeleteTopic(ctx, c.projectsTopic)
		err = errors.Join(err, dropErr, c.Close(ctx), l.Postgres.DropDatabase(ctx, database))
	}()
	if err := c.want(ctx, 2, "pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'on'"); err != nil {
		return s, err
	}
	return measure(c)
}

// prepare runs statements, then has the server finish what they left it to do.
func (c *chessboard) prepare(ctx context.Context, statements ...string) error {
	for _, statement := range append(statements, "CHECKPOINT") {
		if _, err := c.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// configure gives the run a config file, unless text is empty.
func (c *chessboard) configure(text string) (remove func() error, err error) {
	if text == "" {
		return func() error { return nil }, nil
	}
	file, err := os.CreateTemp("", "pinsync-bench-*.yaml")
	if err != nil {
		return nil, err
	}
	c.settings = append(c.settings, "PINSYNC_CONFIG="+file.Name())
	_, err = file.WriteString(text)
	return func() error { return os.Remove(file.Name()) }, errors.Join(err, file.Close())
}

// want checks the number of rows of a FROM clause.
func (c *chessboard) want(ctx context.Context, rows int, from string) error {
	var got int
	if err := c.QueryRow(ctx, "SELECT count(*) FROM "+from).Scan(&got); err != nil {
		return err
	}
	if got != rows {
		return fmt.Errorf("%s has %d rows, want %d", from, got, rows)
	}
	return nil
}

const countryID = 643

// city is a snapshot; each version has another name.
type city struct{ id, version int64 }

func (c city) name() string { return fmt.Sprintf("Новый город %d-%d", c.id, c.version) }

func (c city) regionID() int64 { return 1 + c.id%5000 }

func (c city) record(topic string) *kgo.Record {
	value := fmt.Appendf(nil, `{"Id":%d,"Name":%q,"CountryId":643,"RegionId":%d,"IsArchived":false,"ReplicaVersion":%d,"Country":{"Code":"RU"}}`,
		c.id, c.name(), c.regionID(), c.version)
	return record(topic, strconv.FormatInt(c.id, 10), value, time.Now())
}

// seedCities stores version 1 of the cities from 1 to n.
func seedCities(n int) string {
	return fmt.Sprintf(`INSERT INTO chessboard.handbook_cities (id, name, country_id, region_id, replica_version)
		SELECT i, 'Новый город ' || i || '-1', 643, 1 + i %% 5000, 1 FROM generate_series(1, %d) AS i`, n)
}

// seedProjects spreads n projects evenly over the first cities.
func seedProjects(n, cities int) string {
	return fmt.Sprintf(`INSERT INTO chessboard.projects (id, developer_id, name, country_id, region_id, region_name, city_id, city_name, attributes)
		SELECT gen_random_uuid(), gen_random_uuid(), 'ЖК Прибрежный ' || i, 643, 1 + city %% 5000, 'Татарстан', city, 'Новый город ' || city || '-1', '{"Floors": 17}'
		FROM generate_series(1, %d) AS i, LATERAL (SELECT 1 + i %% %d AS city) AS c`, n, cities)
}

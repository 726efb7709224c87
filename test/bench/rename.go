package bench

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const renamedProjects = 100_000

// bareRename does in one statement what a rename asks of the database.
const bareRename = `
	WITH renamed AS (
		UPDATE chessboard.projects
		SET city_name = $1, version = version + 1, updated_at = now(), updated_by = 'system:handbook-sync'
		WHERE city_id = 1 AND city_name <> $1 RETURNING *)
	INSERT INTO chessboard.pinsync_outbox (message_id, aggregate_id, version, occurred_at, aggregate_type, traceparent, correlation_id, payload)
	SELECT gen_random_uuid(), id, version, updated_at, 'Project',
		'00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01', '0af7651916cd43dd8448eb211c80319c',
		convert_to(row_to_json(renamed)::text, 'UTF8')
	FROM renamed`

// projectTable is where the projects of a rename are.
type projectTable struct {
	// move turns the seeded built-in table into this one, which config describes.
	move, config string
	// renamed is a FROM clause of the projects that have the new name.
	renamed string
}

var (
	builtIn = projectTable{renamed: "chessboard.projects WHERE version = 2 AND city_name LIKE '%-2'"}
	// platforms has the same rows, indexes and events.
	platforms = projectTable{
		move: `
			ALTER TABLE chessboard.projects RENAME TO "Projects";
			CREATE VIEW chessboard.snapshots AS SELECT id, json_build_object(
				'Id', id, 'DeveloperId', developer_id, 'Name', name, 'CountryId', country_id, 'RegionId', region_id,
				'RegionName', region_name, 'CityId', city_id, 'CityName', city_name, 'CurrencyId', currency_id,
				'Attributes', attributes, 'Version', version, 'UpdatedAt', updated_at, 'UpdatedBy', updated_by) AS payload
			FROM chessboard."Projects"`,
		config: `handbook: {projects: {table: Projects, snapshots: snapshots, columns: {id: id, version: version, ` +
			`region_id: region_id, region_name: region_name, city_id: city_id, city_name: city_name, updated_at: updated_at, updated_by: updated_by}}}`,
		renamed: `chessboard."Projects" WHERE version = 2 AND city_name LIKE '%-2'`,
	}
)

func (l *lab) rename(ctx context.Context) error {
	n := l.scaled(renamedProjects)
	ours, mapped := l.renameIn("pinsync", builtIn, n), l.renameIn("pinsync, a mapped table and its view", platforms, n)
	bare := l.renaming("one SQL statement, no Kafka", builtIn, n, func(ctx context.Context, c *chessboard, _ string) (sample, error) {
		began := time.Now()
		_, err := c.Exec(ctx, bareRename, city{1, 2}.name())
		return sample{took: time.Since(began), events: n}, errors.Join(err, c.want(ctx, n, "chessboard.pinsync_outbox"))
	})
	if l.Alone {
		mapped, bare = nil, nil
	}
	if err := l.compete(ctx, fmt.Sprintf("One rename over %d projects, until the last event is on the topic", n), ours, mapped, bare); err != nil {
		return err
	}
	l.ratio("time, to the bare statement", ours.seconds()/bare.seconds())
	l.ratio("time, mapped table to built-in", mapped.seconds()/ours.seconds())
	return nil
}

func (l *lab) renameBacklog(_ context.Context, n int) (*contender, error) {
	return l.renameIn("pinsync", builtIn, n), nil
}

func (l *lab) renameIn(name string, table projectTable, n int) *contender {
	return l.renaming(name, table, n, func(ctx context.Context, c *chessboard, cities string) (s sample, err error) {
		s.events = n
		s.usage, err = l.whileRunning(ctx, c.settings, func(ctx context.Context) error {
			if err := l.warmUp(ctx, c, cities); err != nil {
				return err
			}
			began := time.Now()
			if err := l.kafka.ProduceSync(ctx, city{1, 2}.record(cities)).FirstErr(); err != nil {
				return err
			}
			defer func() { s.took = time.Since(began) }()
			return until(ctx, func() (bool, error) {
				published, err := l.countEvents(ctx, c.projectsTopic)
				if published > 0 && s.untilFirst == 0 {
					s.untilFirst = time.Since(began)
				}
				if published > n {
					err = fmt.Errorf("%d events were published for %d projects", published, n)
				}
				return published == n, err
			})
		})
		return s, err
	})
}

// warmUp waits until pinsync has joined its group and taken a stale event.
func (l *lab) warmUp(ctx context.Context, c *chessboard, cities string) error {
	if err := l.kafka.ProduceSync(ctx, city{1, 1}.record(cities)).FirstErr(); err != nil {
		return err
	}
	return l.awaitCommitted(ctx, c.group, cities, 1)
}

// renaming makes a contender that must rename the n projects of city 1.
func (l *lab) renaming(
	name string, table projectTable, n int, measure func(ctx context.Context, c *chessboard, cities string) (sample, error),
) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		cities, err := l.newTopic(ctx, "cities")
		if err != nil {
			return sample{}, err
		}
		return l.onChessboard(ctx, cities, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx, seedCities(1), seedProjects(n, 1), table.move, "VACUUM ANALYZE"); err != nil {
				return sample{}, err
			}
			remove, err := c.configure(table.config)
			if err != nil {
				return sample{}, err
			}
			s, err := measure(ctx, c, cities)
			return s, errors.Join(err, c.want(ctx, n, table.renamed), remove())
		})
	}}
}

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

func (l *lab) rename(ctx context.Context) error {
	n := l.scaled(renamedProjects)
	ours, err := l.renameBacklog(ctx, n)
	if err != nil {
		return err
	}
	bare := l.renaming("one SQL statement, no Kafka", n, func(ctx context.Context, c *chessboard, _ string) (sample, error) {
		began := time.Now()
		_, err := c.Exec(ctx, bareRename, city{1, 2}.name())
		return sample{took: time.Since(began), events: n}, errors.Join(err, c.want(ctx, n, "chessboard.pinsync_outbox"))
	})
	if err := l.compete(ctx, fmt.Sprintf("One rename over %d projects, until the last event is on the topic", n), ours, bare); err != nil {
		return err
	}
	l.ratio("time, to the bare statement", ours.seconds()/bare.seconds(), "at most 2.5")
	return nil
}

func (l *lab) renameBacklog(_ context.Context, n int) (*contender, error) {
	return l.renaming("pinsync", n, func(ctx context.Context, c *chessboard, cities string) (s sample, err error) {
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
				if published > n {
					err = fmt.Errorf("%d events were published for %d projects", published, n)
				}
				return published == n, err
			})
		})
		return s, err
	}), nil
}

// warmUp waits until pinsync has joined its group and taken a stale event.
func (l *lab) warmUp(ctx context.Context, c *chessboard, cities string) error {
	if err := l.kafka.ProduceSync(ctx, city{1, 1}.record(cities)).FirstErr(); err != nil {
		return err
	}
	return l.awaitCommitted(ctx, c.group, cities, 1)
}

// renaming makes a contender that must rename the n projects of city 1.
func (l *lab) renaming(name string, n int, measure func(ctx context.Context, c *chessboard, cities string) (sample, error)) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		cities, err := l.newTopic(ctx, "cities")
		if err != nil {
			return sample{}, err
		}
		return l.onChessboard(ctx, cities, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx, seedCities(1), seedProjects(n, 1), "VACUUM ANALYZE chessboard.projects"); err != nil {
				return sample{}, err
			}
			s, err := measure(ctx, c, cities)
			return s, errors.Join(err, c.want(ctx, n, "chessboard.projects WHERE version = 2 AND city_name LIKE '%-2'"))
		})
	}}
}

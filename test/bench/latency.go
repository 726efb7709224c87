package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

const (
	latencyEvents = 1_000
	eventsASecond = 200
)

// announceCommits tells a listener of each city at the moment that it becomes
// visible. Polling would blur the figure and take a core.
const announceCommits = `
	CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN PERFORM pg_notify('visible', NEW.id::text); RETURN NULL; END $$;
	CREATE TRIGGER announce AFTER UPDATE ON chessboard.handbook_cities FOR EACH ROW EXECUTE FUNCTION announce();
	LISTEN visible`

// watcher waits for the next events to arrive and returns their city ids.
type watcher func(context.Context) ([]int, error)

func (l *lab) latency(ctx context.Context) error {
	n := l.scaled(latencyEvents)
	row := l.steadily("pinsync, to the visible row", n, announceCommits, func(ctx context.Context, c *chessboard, cities string) (sample, error) {
		return l.throughPinsync(ctx, c, cities, n, c.visibleCities)
	})
	published := l.steadily("pinsync, to project-upserted", n, seedProjects(n, n), func(ctx context.Context, c *chessboard, cities string) (sample, error) {
		reader, err := l.reader(c.projectsTopic)
		if err != nil {
			return sample{}, err
		}
		defer reader.Close()
		return l.throughPinsync(ctx, c, cities, n, func(ctx context.Context) ([]int, error) { return publishedCities(ctx, reader) })
	})
	bare := l.steadily("bare produce, fetch and single-row commit", n, announceCommits, func(ctx context.Context, c *chessboard, cities string) (sample, error) {
		return l.throughBareConsumer(ctx, c, cities, n)
	})
	if err := l.compete(ctx, fmt.Sprintf("Latency: p99 of %d renames at %d a second", n, eventsASecond), row, published, bare); err != nil {
		return err
	}
	l.ratio("visible row, to the baseline", row.seconds()/bare.seconds())
	l.ratio("project-upserted, to the baseline", published.seconds()/bare.seconds())
	return nil
}

// steadily makes a contender that must bring n stored cities to version 2.
func (l *lab) steadily(name string, n int, setUp string, measure func(ctx context.Context, c *chessboard, cities string) (sample, error)) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		cities, err := l.newTopic(ctx, "cities")
		if err != nil {
			return sample{}, err
		}
		return l.onChessboard(ctx, cities, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx, seedCities(n), setUp); err != nil {
				return sample{}, err
			}
			s, err := measure(ctx, c, cities)
			return s, errors.Join(err, c.want(ctx, n, "chessboard.handbook_cities WHERE replica_version = 2"))
		})
	}}
}

func (l *lab) throughPinsync(ctx context.Context, c *chessboard, cities string, n int, watch watcher) (s sample, err error) {
	s.usage, err = l.whileRunning(ctx, c.settings, func(ctx context.Context) (err error) {
		if err = l.warmUp(ctx, c, cities); err == nil {
			s.took, err = l.p99(ctx, cities, n, watch)
		}
		return err
	})
	return s, err
}

func (l *lab) throughBareConsumer(ctx context.Context, c *chessboard, cities string, n int) (s sample, err error) {
	reader, err := l.reader(cities)
	if err != nil {
		return s, err
	}
	defer reader.Close()
	db, err := pgx.Connect(ctx, c.dsn)
	if err != nil {
		return s, err
	}
	defer db.Close(ctx)

	if err := l.kafka.ProduceSync(ctx, city{1, 1}.record(cities)).FirstErr(); err != nil {
		return s, err
	}
	if err := reader.PollFetches(ctx).Err(); err != nil { // as warm as pinsync is
		return s, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for stored := 0; stored < n; {
			fetches := reader.PollFetches(ctx)
			if err := fetches.Err(); err != nil {
				return err
			}
			for _, r := range fetches.Records() {
				_, err := db.Exec(ctx, "UPDATE chessboard.handbook_cities SET name = 'Renamed', replica_version = 2 WHERE id = $1::text::bigint", string(r.Key))
				if stored++; err != nil {
					return err
				}
			}
		}
		return nil
	})
	group.Go(func() (err error) {
		s.took, err = l.p99(ctx, cities, n, c.visibleCities)
		return err
	})
	err = group.Wait()
	return s, err
}

// p99 renames each city once, on a fixed schedule that no slow event delays.
func (l *lab) p99(ctx context.Context, cities string, n int, watch watcher) (time.Duration, error) {
	producer, err := kgo.NewClient(kgo.SeedBrokers(l.brokers()...), kgo.ProducerLinger(0))
	if err != nil {
		return 0, err
	}
	defer producer.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := producer.Ping(ctx); err != nil {
		return 0, err
	}

	sent, arrived := make([]time.Time, n), make([]time.Time, n)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		began := time.Now()
		for i := 0; i < n && ctx.Err() == nil; i++ {
			time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second / eventsASecond)))
			event := city{int64(i + 1), 2}.record(cities)
			sent[i] = time.Now()
			producer.Produce(ctx, event, nil)
		}
		return producer.Flush(ctx)
	})
	group.Go(func() error {
		for seen := 0; seen < n; {
			ids, err := watch(ctx)
			if err != nil {
				return err
			}
			for _, id := range ids {
				arrived[id-1] = time.Now()
			}
			seen += len(ids)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return 0, err
	}
	latencies := make([]time.Duration, n)
	for i := range latencies {
		latencies[i] = arrived[i].Sub(sent[i])
	}
	slices.Sort(latencies)
	fmt.Fprintf(l.progress, "  p50 %s, p90 %s\n", brief(quantile(latencies, 0.5)), brief(quantile(latencies, 0.9)))
	return quantile(latencies, 0.99), nil
}

func (c *chessboard) visibleCities(ctx context.Context) ([]int, error) {
	notice, err := c.WaitForNotification(ctx)
	if err != nil {
		return nil, err
	}
	id, err := strconv.Atoi(notice.Payload)
	return []int{id}, err
}

func publishedCities(ctx context.Context, reader *kgo.Client) ([]int, error) {
	fetches := reader.PollFetches(ctx)
	var ids []int
	for _, r := range fetches.Records() {
		var project struct{ CityID int }
		if err := json.Unmarshal(r.Value, &project); err != nil {
			return nil, err
		}
		ids = append(ids, project.CityID)
	}
	return ids, fetches.Err()
}

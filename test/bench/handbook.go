package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack"
)

const (
	handbookCities = 200_000
	// handbookBatch is pinsync's default.
	handbookBatch = 5_000
)

// cityEvent is the ith of n new cities followed by n updates.
func cityEvent(i, n int) city { return city{id: int64(1 + i%n), version: int64(1 + i/n)} }

func (l *lab) handbook(ctx context.Context) (err error) {
	n := l.scaled(handbookCities)
	topic, err := l.fillCityEvents(ctx, n)
	if err != nil {
		return err
	}
	ours := l.writingCities("pinsync", n, topic, func(ctx context.Context, c *chessboard) (usage, error) {
		s, err := l.drain(ctx, c.settings, c.group, topic, 2*n)
		return s.usage, errors.Join(err, c.wantMarks(ctx, 2*n))
	})
	var sink, ceiling *contender
	if !l.Alone {
		ceiling = l.citiesByCopy(n)
	}
	if !l.Alone && l.Stack.Kafka.Kind() == stack.ApacheKafka { // kfake is for a machine without Java
		w, startErr := l.startWorker(ctx)
		if startErr != nil {
			return startErr
		}
		defer func() { err = w.stop(err) }()
		if sink, err = l.citiesByDebezium(ctx, w, n); err != nil {
			return err
		}
	}
	title := fmt.Sprintf("Handbook: %d new cities, then %[1]d updates, from the first transaction to the last commit", n)
	if err := l.compete(ctx, title, ours, sink, ceiling); err != nil {
		return err
	}
	l.ratio("rate, to the Debezium sink", sink.seconds()/ours.seconds())
	l.ratio("rate, to the ceiling", ceiling.seconds()/ours.seconds())
	return nil
}

func (l *lab) fillCityEvents(ctx context.Context, n int) (string, error) {
	return l.fill(ctx, "cities", 2*n, func(topic string, i int) *kgo.Record { return cityEvent(i, n).record(topic) })
}

func (l *lab) handbookBacklog(ctx context.Context, n int) (*contender, error) {
	topic, err := l.fillCityEvents(ctx, n)
	return l.drainCities("pinsync", topic, 2*n, n), err
}

// drainCities makes a contender that must turn a topic's events into so many cities.
func (l *lab) drainCities(name, topic string, events, cities int) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		return l.onChessboard(ctx, topic, func(c *chessboard) (sample, error) {
			if err := c.prepare(ctx); err != nil {
				return sample{}, err
			}
			s, err := l.drain(ctx, c.settings, c.group, topic, events)
			return s, errors.Join(err, c.wantCities(ctx, cities))
		})
	}}
}

// resend measures the events that need the inbox: a backlog that comes again, beside its first reading.
func (l *lab) resend(ctx context.Context) error {
	n := l.scaled(handbookCities)
	first, err := l.handbookBacklog(ctx, n)
	if err != nil {
		return err
	}
	records := make([]*kgo.Record, 2*n)
	for i := range records {
		records[i] = cityEvent(i, n).record("")
	}
	topic, err := l.fill(ctx, "cities", 4*n, func(topic string, i int) *kgo.Record {
		sent := records[i%len(records)]
		return &kgo.Record{Topic: topic, Key: sent.Key, Value: sent.Value, Headers: sent.Headers}
	})
	if err != nil {
		return err
	}
	twice := l.drainCities("the same, and then all of it again", topic, 4*n, n)
	if err := l.compete(ctx, fmt.Sprintf("Resend: %d new cities, then %[1]d updates", n), first, twice); err != nil {
		return err
	}
	l.ratio("time of the resend, to the first", twice.seconds()/first.seconds()-1)
	return nil
}

// cityClock has the server note when each transaction that writes cities began, and
// when it commits. No contender's start-up or way of committing offsets then counts.
const cityClock = `
	CREATE UNLOGGED TABLE public.clock (began timestamptz DEFAULT now(), ended timestamptz);
	CREATE FUNCTION public.start_clock() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN INSERT INTO public.clock DEFAULT VALUES; RETURN NULL; END';
	CREATE FUNCTION public.stop_clock() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN INSERT INTO public.clock (ended) VALUES (clock_timestamp()); RETURN NULL; END';
	CREATE TRIGGER start BEFORE INSERT OR UPDATE ON chessboard.handbook_cities EXECUTE FUNCTION public.start_clock();
	CREATE CONSTRAINT TRIGGER stop AFTER INSERT ON public.clock INITIALLY DEFERRED
		FOR EACH ROW WHEN (NEW.ended IS NULL) EXECUTE FUNCTION public.stop_clock()`

// writingCities makes a contender that must store the second version of n cities, by cityClock.
func (l *lab) writingCities(name string, n int, topic string, write func(context.Context, *chessboard) (usage, error)) *contender {
	return &contender{name: name, run: func(ctx context.Context) (sample, error) {
		return l.onChessboard(ctx, topic, func(c *chessboard) (s sample, err error) {
			if err := c.prepare(ctx, cityClock); err != nil {
				return s, err
			}
			s.events = 2 * n
			if s.usage, err = write(ctx, c); err != nil {
				return s, err
			}
			err = c.QueryRow(ctx, "SELECT max(ended) - min(began) FROM public.clock").Scan(&s.took)
			return s, errors.Join(err, c.wantCities(ctx, n))
		})
	}}
}

// wantCities checks every column of every row.
func (c *chessboard) wantCities(ctx context.Context, n int) error {
	return errors.Join(c.want(ctx, n, "chessboard.handbook_cities"), c.want(ctx, n, fmt.Sprintf(`chessboard.handbook_cities
		WHERE id BETWEEN 1 AND %d AND (name, country_id, region_id, is_archived, replica_version) =
			('Новый город ' || id || '-2', %d, 1 + id %% 5000, false, 2)`, n, countryID)))
}

func (c *chessboard) wantMarks(ctx context.Context, n int) error {
	return c.want(ctx, n, "chessboard.pinsync_inbox, unnest(array_prepend(mark, unindexed)) AS marks")
}

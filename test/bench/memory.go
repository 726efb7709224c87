package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/proxy"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const (
	manyRecords = 1_000_000
	outageTime  = 25 * time.Second
)

func (l *lab) fillCities(ctx context.Context, n int) (string, error) {
	return l.fill(ctx, "cities", n, func(topic string, i int) *kgo.Record { return cityEvent(i, n).record(topic) })
}

// onBothStreams calls measure once for each stream, with n events waiting in its topic.
func (l *lab) onBothStreams(ctx context.Context, n int, measure func(stream string, settings []string, group, topic string) error) error {
	cities, err := l.fillCities(ctx, n)
	if err != nil {
		return err
	}
	_, err = l.onChessboard(ctx, cities, func(c *chessboard) (sample, error) {
		err := measure("handbook", c.settings, c.group, cities)
		return sample{}, errors.Join(err, c.want(ctx, n, "chessboard.handbook_cities"))
	})
	if err != nil {
		return err
	}
	developers, err := l.fillDevelopers(ctx, n)
	if err != nil {
		return err
	}
	_, err = l.intoDimension("", n, func(ctx context.Context, database string) (sample, error) {
		group := l.name("group")
		settings, err := l.developerSettings(ctx, database, group, developers)
		if err == nil {
			err = measure("developer", settings, group, developers)
		}
		return sample{}, err
	}).run(ctx)
	return err
}

func (l *lab) printOnce(name string, s sample) {
	fmt.Fprintf(l.out, "  %-42s %8s  peak %d MB\n", name, brief(s.took), s.peakBytes/1e6)
}

// rebuild fills an empty copy, its hardest case, and then verifies it.
func (l *lab) rebuild(ctx context.Context) error {
	n := l.scaled(manyRecords)
	fmt.Fprintf(l.out, "\nRebuild from nothing and verify, %d records, one round\n", n)
	return l.onBothStreams(ctx, n, func(stream string, settings []string, group, topic string) error {
		if _, err := l.measureCommand(ctx, settings, "rebuild", stream); err != nil {
			return err
		}
		if _, err := l.drain(ctx, settings, group, topic, n); err != nil { // verify expects only what is consumed
			return err
		}
		_, err := l.measureCommand(ctx, settings, "verify", stream)
		return err
	})
}

// measureCommand prints a command's time and memory, and returns how many lines it wrote.
func (l *lab) measureCommand(ctx context.Context, settings []string, args ...string) (int, error) {
	var output tail
	name := strings.Join(args, " ")
	began := time.Now()
	running, err := l.Binary.Start(ctx, &output, settings, args...)
	if err != nil {
		return 0, err
	}
	var s sample
	err = until(ctx, func() (bool, error) {
		s.peakBytes = max(s.peakBytes, running.PeakMemory())
		select {
		case <-running.Done():
			return true, nil
		default:
			return false, nil
		}
	})
	s.took = time.Since(began)
	if state := running.Stop(os.Kill); !state.Success() {
		return 0, errors.Join(err, fmt.Errorf("%s: %s: %s", name, state, output.end()))
	}
	l.printOnce(name, s)
	return output.lineCount(), nil
}

// outage cuts a run off from its store just after its first commit, and later lets
// it finish.
func (l *lab) outage(ctx context.Context) error {
	n := l.scaled(manyRecords)
	fmt.Fprintf(l.out, "\nAn outage of the store with %d events waiting, and the catch-up, one round\n", n)
	return l.onBothStreams(ctx, n, func(stream string, settings []string, group, topic string) (err error) {
		upstream := map[string]string{"handbook": l.Postgres.Addr(), "developer": l.ClickHouse.Addr()}[stream]
		addr, err := stack.FreeAddr()
		if err != nil {
			return err
		}
		link, err := proxy.Start(addr, upstream)
		if err != nil {
			return err
		}
		defer link.Cut()
		for i := range settings {
			settings[i] = strings.Replace(settings[i], upstream, addr, 1)
		}
		s, began := sample{}, time.Now()
		s.usage, err = l.whileRunning(ctx, settings, func(ctx context.Context) error {
			if err := l.awaitCommitted(ctx, group, topic, 1); err != nil {
				return err
			}
			link.Cut()
			time.Sleep(time.Duration(l.scaled(int(outageTime))))
			return errors.Join(link.Heal(ctx), l.awaitCommitted(ctx, group, topic, n))
		})
		s.took = time.Since(began)
		l.printOnce(stream, s)
		return err
	})
}

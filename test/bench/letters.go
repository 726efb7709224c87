package bench

import (
	"context"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	listedLetters = 1_000_000
	largeLetters  = 500
	largeRowBytes = 900_000
)

// letters measures the memory of the dlq commands, on letters that a run has written.
func (l *lab) letters(ctx context.Context) error {
	fmt.Fprintln(l.out, "\nDead letters, one round")
	capped, err := l.capped()
	if err != nil {
		return err
	}
	if err := l.listLetters(ctx, capped); err != nil {
		return err
	}
	return l.replayLetters(ctx, capped)
}

func (l *lab) listLetters(ctx context.Context, capped *lab) error {
	n := l.scaled(listedLetters)
	topic, err := l.fill(ctx, "developers", n, func(topic string, i int) *kgo.Record {
		d := newDeveloper(i)
		d.Name = ""
		return d.record(topic)
	})
	if err != nil {
		return err
	}
	_, err = l.intoDimension("", 0, func(ctx context.Context, database string) (sample, error) {
		settings, err := l.consumeDevelopers(ctx, database, topic, n)
		if err != nil {
			return sample{}, err
		}
		fmt.Fprintf(l.out, "  %d letters:\n", n)
		lines, err := capped.measureCommand(ctx, settings, "dlq", "list", "developer")
		if err == nil && lines <= n { // one is the heading
			err = fmt.Errorf("dlq list printed %d lines for %d letters", lines, n)
		}
		return sample{}, err
	}).run(ctx)
	return err
}

// replayLetters has a constraint refuse large rows, drops it, and wants each row stored.
func (l *lab) replayLetters(ctx context.Context, capped *lab) error {
	n := l.scaled(largeLetters)
	padding := strings.Repeat("x", largeRowBytes)
	topic, err := l.fill(ctx, "developers", n, func(topic string, i int) *kgo.Record {
		d := newDeveloper(i)
		d.LegalName = new(*d.LegalName + padding)
		return d.record(topic)
	})
	if err != nil {
		return err
	}
	_, err = l.intoDimension("", n, func(ctx context.Context, database string) (sample, error) {
		table := database + ".dim_developer"
		if _, err := l.ClickHouse.Query(ctx, "ALTER TABLE "+table+" ADD CONSTRAINT short CHECK length(ifNull(LegalName, '')) < 1000"); err != nil {
			return sample{}, err
		}
		settings, err := l.consumeDevelopers(ctx, database, topic, n)
		if err != nil {
			return sample{}, err
		}
		if _, err := l.ClickHouse.Query(ctx, "ALTER TABLE "+table+" DROP CONSTRAINT short"); err != nil {
			return sample{}, err
		}
		fmt.Fprintf(l.out, "  %d letters of %d KB:\n", n, largeRowBytes/1000)
		_, err = capped.measureCommand(ctx, settings, "dlq", "replay", "developer")
		return sample{}, err
	}).run(ctx)
	return err
}

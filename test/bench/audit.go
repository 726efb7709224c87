package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	auditedRecords = 10_000_000
	// idleTime is long enough for a run to join its group and make its regular checks.
	idleTime = 10 * time.Second
)

// audit measures what the first audit of a large copy adds to a run that has nothing else to do.
func (l *lab) audit(ctx context.Context) error {
	n := l.scaled(auditedRecords)
	topic, err := l.fillDevelopers(ctx, n)
	if err != nil {
		return err
	}
	_, err = l.intoDimension("", n, func(ctx context.Context, database string) (sample, error) {
		settings, err := l.consumeDevelopers(ctx, database, topic, n)
		if err != nil {
			return sample{}, err
		}
		fmt.Fprintf(l.out, "\nThe audit of %d developers, one round\n", n)
		capped, err := l.capped()
		if err != nil {
			return sample{}, err
		}
		return sample{}, capped.runWithAndWithoutAudit(ctx, settings)
	}).run(ctx)
	return err
}

func (l *lab) runWithAndWithoutAudit(ctx context.Context, settings []string) error {
	without, err := l.whileRunning(ctx, settings, func(context.Context) error {
		time.Sleep(idleTime)
		return nil
	})
	if err != nil {
		return err
	}
	l.printOnce("run, with no audit", sample{took: idleTime, usage: without})

	var (
		log     tail
		with    sample
		verdict string
	)
	began := time.Now()
	audited := slices.Concat(settings, []string{"PINSYNC_VERIFY_EVERY=24h"})
	with.usage, err = l.whileLogging(ctx, &log, audited, func(ctx context.Context) error {
		return until(ctx, func() (bool, error) {
			verdict = log.lineWith(`"msg":"verified"`)
			with.took = time.Since(began)
			return verdict != "", nil
		})
	})
	if err != nil {
		return err
	}
	if repair := log.lineWith(`"msg":"repaired"`); repair != "" || !strings.Contains(verdict, `"complete":true`) {
		return fmt.Errorf("the audit finds fault with a sound copy: %s%s", repair, verdict)
	}
	l.printOnce("run, until its first audit has ended", with)
	l.ratio("MB more", float64((with.peakBytes-without.peakBytes)/1e6))
	return nil
}

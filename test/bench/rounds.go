package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"
)

// sample is one measurement.
type sample struct {
	took time.Duration
	// events is how many the time is for, or 0 if it is a latency.
	events int
	// untilFirst, for a rename, is the time to its first published event, which follows the commit.
	untilFirst time.Duration
	usage
}

// usage is what a process used, as far as that is known.
type usage struct {
	peakBytes int64
	cpu       time.Duration
}

// contender is pinsync or a baseline, with its samples so far.
type contender struct {
	name    string
	run     func(context.Context) (sample, error)
	samples []sample
}

// compete interleaves the contenders, so that a slow spell of the machine meets
// them all, and prints their figures. It skips those that are nil.
func (l *lab) compete(ctx context.Context, title string, contenders ...*contender) error {
	contenders = slices.DeleteFunc(contenders, func(c *contender) bool { return c == nil })
	for round := 1; round <= l.Rounds; round++ {
		for _, c := range contenders {
			s, err := c.run(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.samples = append(c.samples, s)
			fmt.Fprintf(l.progress, "round %d: %s: %s\n", round, c.name, brief(s.took))
		}
	}
	fmt.Fprintf(l.out, "\n%s\n", title)
	for _, c := range contenders {
		fmt.Fprintf(l.out, "  %-42s %s\n", c.name, c.summary())
	}
	return nil
}

func (c *contender) times() []time.Duration {
	times := make([]time.Duration, len(c.samples))
	for i, s := range c.samples {
		times[i] = s.took
	}
	slices.Sort(times)
	return times
}

// seconds is NaN for a contender that was skipped.
func (c *contender) seconds() float64 {
	if c == nil {
		return math.NaN()
	}
	return quantile(c.times(), 0.5).Seconds()
}

func (c *contender) rate() float64 { return float64(c.samples[0].events) / c.seconds() }

func (c *contender) summary() string {
	times := c.times()
	text := fmt.Sprintf("%8s  %-20s", brief(quantile(times, 0.5)), fmt.Sprintf("[%s to %s]", brief(times[0]), brief(times[len(times)-1])))
	if c.samples[0].events > 0 {
		text += fmt.Sprintf(" %7.0f/s", c.rate())
	}
	var (
		peak       int64
		cpu, first []time.Duration
	)
	for _, s := range c.samples {
		peak, cpu, first = max(peak, s.peakBytes), append(cpu, s.cpu), append(first, s.untilFirst)
	}
	if peak > 0 {
		text += fmt.Sprintf("  peak %d MB", peak/1e6)
	}
	if slices.Sort(cpu); cpu[0] > 0 {
		text += "  CPU " + brief(quantile(cpu, 0.5))
	}
	if slices.Sort(first); first[0] > 0 {
		text += "  first event after " + brief(quantile(first, 0.5))
	}
	return text
}

func (l *lab) ratio(what string, value float64) {
	if !math.IsNaN(value) {
		fmt.Fprintf(l.out, "  => %-39s %8.3g\n", what, value)
	}
}

// quantile takes sorted times.
func quantile(times []time.Duration, q float64) time.Duration {
	return times[min(len(times)-1, int(q*float64(len(times))))]
}

func brief(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.2fms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2fs", d.Seconds())
}

// backlog prepares work of a given size, and returns pinsync's way of draining it.
type backlog func(ctx context.Context, size int) (*contender, error)

// tenfold shows how time and memory grow with a backlog.
func (l *lab) tenfold(ctx context.Context, title string, size int, prepare backlog) error {
	small, err := prepare(ctx, l.scaled(size))
	if err != nil {
		return err
	}
	large, err := prepare(ctx, 10*l.scaled(size))
	if err != nil {
		return err
	}
	large.name += ", ten times the backlog"
	if err := l.compete(ctx, title+": ten times the backlog", small, large); err != nil {
		return err
	}
	l.ratio("time, large to small", large.seconds()/small.seconds())
	return nil
}

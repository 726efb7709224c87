package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// patience bounds any one wait of the benchmark.
	patience = 30 * time.Minute
	// connections is how many pinsync writes on by default, and so how many the others get.
	connections = 2
)

// settings returns what every run needs, and extra. The rest are the defaults, but for the audit:
// a new copy's first one would run during what is measured.
func (l *lab) settings(extra ...string) []string {
	always := []string{"PINSYNC_KAFKA_BROKERS=" + strings.Join(l.brokers(), ","), "PINSYNC_HTTP_ADDR=127.0.0.1:0", "PINSYNC_VERIFY_EVERY=0"}
	return slices.Concat(always, l.extra, extra)
}

func (l *lab) migrate(ctx context.Context, settings ...string) error {
	result, err := l.Binary.Run(ctx, settings, "migrate")
	if err == nil && result.ExitCode != 0 {
		err = errors.New(result.Stderr)
	}
	return err
}

// whileRunning starts `pinsync run`, of all parts unless some are named, calls during and stops it.
func (l *lab) whileRunning(ctx context.Context, settings []string, during func(context.Context) error, parts ...string) (usage, error) {
	return l.whileLogging(ctx, new(tail), settings, during, parts...)
}

// whileLogging is whileRunning for a caller that reads the log.
func (l *lab) whileLogging(ctx context.Context, log *tail, settings []string, during func(context.Context) error, parts ...string) (usage, error) {
	service, err := l.Binary.Start(ctx, log, settings, append([]string{"run"}, parts...)...)
	if err != nil {
		return usage{}, err
	}
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		<-service.Done()
		cancel(errors.New("pinsync ended by itself"))
	}()

	err = during(running)
	used := usage{peakBytes: service.PeakMemory()}
	stop := syscall.SIGTERM
	if l.Profiles != "" {
		stop = syscall.SIGUSR1
	}
	state := service.Stop(stop)
	used.cpu = state.UserTime() + state.SystemTime()
	if err != nil || !state.Success() {
		return used, fmt.Errorf("%w; pinsync's log ends: %s", errors.Join(err, errors.New(state.String())), log.end())
	}
	return used, nil
}

// drain times a run from the start of its process until the group has committed
// all the topic's events.
func (l *lab) drain(ctx context.Context, settings []string, group, topic string, events int) (sample, error) {
	s, began := sample{events: events}, time.Now()
	var err error
	s.usage, err = l.whileRunning(ctx, settings, func(ctx context.Context) error {
		err := l.awaitCommitted(ctx, group, topic, events)
		s.took = time.Since(began)
		return err
	})
	return s, err
}

// until polls at intervals small against the times that are measured.
func until(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

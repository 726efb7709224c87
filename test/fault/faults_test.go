package fault

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

type fault struct {
	name    string
	inflict inflict
}

// inflict breaks something, leaves it so for a while, and mends it. Where there are
// several to choose from, pick chooses.
type inflict func(ctx context.Context, pick int, hold time.Duration) error

func (r *rig) instanceFaults() []fault {
	end := func(signal syscall.Signal) inflict {
		return func(_ context.Context, pick int, hold time.Duration) error {
			in := r.instances[pick%len(r.instances)]
			err := in.end(signal)
			time.Sleep(hold / 4)
			return errors.Join(err, r.start(in))
		}
	}
	freeze := func(_ context.Context, pick int, hold time.Duration) error {
		in := r.instances[pick%len(r.instances)]
		err := in.Signal(syscall.SIGSTOP)
		time.Sleep(sessionTimeout + hold/2)
		return errors.Join(err, in.Signal(syscall.SIGCONT))
	}
	faults := []fault{
		{"kill -9", end(syscall.SIGKILL)},
		{"SIGTERM", end(syscall.SIGTERM)},
		{"SIGSTOP past the session timeout", freeze},
		{"an instance and a command with another definition", r.useOtherDefinition},
	}
	for i, f := range faults {
		faults[i].inflict = func(ctx context.Context, pick int, hold time.Duration) error {
			r.instancesMu.Lock()
			defer r.instancesMu.Unlock()
			return f.inflict(ctx, pick, hold)
		}
	}
	return faults
}

// whileStopped calls do while no instance runs.
func (r *rig) whileStopped(do func() error) error {
	r.instancesMu.Lock()
	defer r.instancesMu.Unlock()
	var stopping errgroup.Group
	for _, in := range r.instances {
		stopping.Go(func() error { return in.end(syscall.SIGTERM) })
	}
	err := errors.Join(stopping.Wait(), do())
	for _, in := range r.instances {
		err = errors.Join(err, r.start(in))
	}
	return err
}

// end fails if the instance had ended by itself, or does not take SIGTERM cleanly.
func (in *instance) end(signal syscall.Signal) error {
	if err := in.Signal(signal); err != nil {
		return fmt.Errorf("an instance had ended by itself with %s", in.Stop(signal))
	}
	select {
	case <-in.Done():
	case <-time.After(stacktest.Patience):
		return fmt.Errorf("an instance hung on SIGTERM, and on SIGQUIT ended with %s", in.Stop(syscall.SIGQUIT))
	}
	if state := in.Stop(signal); signal == syscall.SIGTERM && !state.Success() {
		return fmt.Errorf("SIGTERM ended an instance with %s", state)
	}
	return nil
}

type server interface {
	Stop() error
	Kill() error
	Freeze() error
	Start(context.Context) error
}

func (r *rig) serverFaults() (faults []fault) {
	for _, s := range []struct {
		server
		name string
	}{{r.postgres[0], "PostgreSQL"}, {r.clickHouse[0], "ClickHouse"}, {r.kafka[0], "Kafka"}} {
		choose := func(int) server { return s.server }
		faults = append(faults, fault{s.name + " restarted", restart(choose, server.Stop)}, fault{s.name + " crashed", restart(choose, server.Kill)})
		faults = append(faults, r.linkFaults(s.name)...)
	}
	return append(faults,
		fault{"PostgreSQL restored", r.restorePostgres}, fault{"ClickHouse restored", r.restoreClickHouse},
		fault{"topics recreated", r.recreateTopics}, fault{"a transaction hangs", r.hangTransaction}, r.offsetsDeleted())
}

func restart(choose func(pick int) server, end func(server) error) inflict {
	return func(ctx context.Context, pick int, _ time.Duration) error {
		s := choose(pick)
		return errors.Join(end(s), s.Start(ctx))
	}
}

// patiently repeats a step of the rig that an earlier fault may still be in the way of.
func patiently(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 2*stacktest.Patience)
	defer cancel()
	for ; ; time.Sleep(200 * time.Millisecond) {
		if err := step(ctx); err == nil || ctx.Err() != nil {
			return err
		}
	}
}

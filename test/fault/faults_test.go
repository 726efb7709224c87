package fault

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pin-chessboard/pinsync/test/proxy"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// fault breaks something, leaves it so for a while, and mends it. Where there are
// several to choose from, pick chooses.
type fault struct {
	name    string
	inflict func(ctx context.Context, pick int, hold time.Duration) error
}

func (r *rig) instanceFaults() []fault {
	end := func(signal syscall.Signal) func(context.Context, int, time.Duration) error {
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
	return []fault{{"kill -9", end(syscall.SIGKILL)}, {"SIGTERM", end(syscall.SIGTERM)}, {"SIGSTOP past the session timeout", freeze}}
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
	Start(context.Context) error
}

func (r *rig) serverFaults() (faults []fault) {
	for _, s := range []struct {
		server
		name string
	}{{r.Postgres, "PostgreSQL"}, {r.ClickHouse, "ClickHouse"}, {r.Kafka, "Kafka"}} {
		restart := func(stop func() error) func(context.Context, int, time.Duration) error {
			return func(ctx context.Context, _ int, _ time.Duration) error { return errors.Join(stop(), s.Start(ctx)) }
		}
		faults = append(faults, fault{s.name + " restarted", restart(s.Stop)}, fault{s.name + " crashed", restart(s.Kill)})
		if links := r.links[s.name]; len(links) > 0 {
			cut := func(l *proxy.Link) error { l.Cut(); return nil }
			faults = append(faults,
				fault{s.name + " link cut", onLinks(links, cut)},
				fault{s.name + " link reset", onLinks(links, (*proxy.Link).Reset)},
				fault{s.name + " link stalled", onLinks(links, (*proxy.Link).Stall)},
				fault{s.name + " answers lost", onLinks(links, (*proxy.Link).Mute)})
		}
	}
	return append(faults,
		fault{"PostgreSQL restored", r.restorePostgres}, fault{"ClickHouse restored", r.restoreClickHouse},
		fault{"topics recreated", r.recreateTopics}, fault{"a transaction hangs", r.hangTransaction})
}

// onLinks breaks one instance's link, or half the time those of all.
func onLinks(all []*proxy.Link, breakLink func(*proxy.Link) error) func(context.Context, int, time.Duration) error {
	return func(ctx context.Context, pick int, hold time.Duration) (err error) {
		links := all
		if pick %= 2 * len(all); pick < len(all) {
			links = all[pick : pick+1]
		}
		for _, link := range links {
			err = errors.Join(err, breakLink(link))
		}
		time.Sleep(hold)
		for _, link := range links {
			err = errors.Join(err, link.Heal(ctx))
		}
		return err
	}
}

// deck deals each of its faults once before any comes again.
type deck struct{ all, left []fault }

func (d *deck) deal(random *rand.Rand) fault {
	if len(d.left) == 0 {
		d.left = append(d.left, d.all...)
		random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	next := d.left[0]
	d.left = d.left[1:]
	return next
}

// inflictFaults goes in rounds of a server's fault and, in two of three, an instance's
// beside it. It returns how many there were of each.
func (r *rig) inflictFaults(ctx context.Context, random *rand.Rand, total int) map[string]int {
	servers, instances := &deck{all: r.serverFaults()}, &deck{all: r.instanceFaults()}
	wanted := regexp.MustCompile(*only)
	if servers.all = slices.DeleteFunc(servers.all, func(f fault) bool { return !wanted.MatchString(f.name) }); len(servers.all) == 0 {
		r.t.Fatalf("no fault matches %q", *only)
	}
	retention := &deck{all: []fault{{"retention passes the groups", r.passRetention}}}
	kinds := len(servers.all) + 1
	// The instances leave room for every other kind, in a run that can hold them all.
	spare := total - kinds
	if spare < len(instances.all) {
		spare = total
	}

	upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	counts := map[string]int{}
	for round, dealt := 0, 0; dealt < total && !r.t.Failed(); round++ {
		decks := []*deck{servers}
		if round%3 < 2 && spare > 0 && total-dealt > 1 {
			decks, spare = append(decks, instances), spare-1
		}
		// Retention also comes last, where no resync can mend the loss before it is judged.
		if (round+1)%kinds == 0 || dealt+len(decks) == total {
			decks[0] = retention
		}
		var faults sync.WaitGroup
		for _, d := range decks {
			f, pick, delay, hold := d.deal(random), random.Int(), upTo(time.Second), 200*time.Millisecond+upTo(3*time.Second)
			counts[f.name]++
			dealt++
			faults.Go(func() {
				time.Sleep(delay)
				began := time.Now()
				if err := f.inflict(ctx, pick, hold); err != nil {
					r.t.Errorf("round %d, %s: %v", round, f.name, err)
				}
				r.t.Logf("round %d, from %s for %s: %s", round, began.Format(time.TimeOnly), time.Since(began).Round(100*time.Millisecond), f.name)
			})
		}
		faults.Wait()
	}
	return counts
}

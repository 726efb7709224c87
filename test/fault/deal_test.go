package fault

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"time"
)

// deck deals each of its faults once before any comes again.
type deck struct{ all, left []fault }

// wanted returns a deck of those faults that -fault.only names.
func wanted(faults []fault) *deck {
	names := regexp.MustCompile(*only)
	return &deck{all: slices.DeleteFunc(faults, func(f fault) bool { return !names.MatchString(f.name) })}
}

func (d *deck) deal(random *rand.Rand) fault {
	if len(d.left) == 0 {
		d.left = append(d.left, d.all...)
		random.Shuffle(len(d.left), func(i, j int) { d.left[i], d.left[j] = d.left[j], d.left[i] })
	}
	next := d.left[0]
	d.left = d.left[1:]
	return next
}

// A blow is a fault with all that the seed decides about it.
type blow struct {
	fault
	pick        int
	delay, hold time.Duration
}

func aim(f fault, random *rand.Rand, longestDelay time.Duration) blow {
	upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	return blow{f, random.Int(), upTo(longestDelay), 200*time.Millisecond + upTo(3*time.Second)}
}

// strike inflicts and counts a fault.
func (r *rig) strike(ctx context.Context, round int, b blow) {
	time.Sleep(b.delay)
	began := time.Now()
	if err := b.inflict(ctx, b.pick, b.hold); err != nil {
		r.t.Errorf("round %d, %s: %v", round, b.name, err)
	}
	r.t.Logf("round %d, from %s for %s: %s", round, began.Format(time.TimeOnly), time.Since(began).Round(100*time.Millisecond), b.name)
	r.countsMu.Lock()
	defer r.countsMu.Unlock()
	r.counts[b.name]++
}

// inflictFaults goes in rounds of a server's fault and, in two of three, an instance's
// beside it. The healing phase has two rounds for each damage, which comes just before them.
func (r *rig) inflictFaults(ctx context.Context, random *rand.Rand, total int) {
	servers := wanted(r.serverFaults())
	if len(servers.all) == 0 {
		r.t.Fatalf("no fault matches %q", *only)
	}
	instances := &deck{all: r.instanceFaults()}
	damage := &deck{all: r.damageFaults()}
	retention := &deck{all: []fault{r.retention()}}
	kinds := len(servers.all) + 1
	damages := min(max(len(damage.all), total/15), total/10)
	// The instances leave room for every other kind, in a run that can hold them all.
	spare := total - kinds - damages
	if spare < len(instances.all) {
		spare = total
	}

	round := 0
	strikeTogether := func(decks ...*deck) {
		var faults sync.WaitGroup
		for _, d := range decks {
			b := aim(d.deal(random), random, 500*time.Millisecond)
			total--
			faults.Go(func() { r.strike(ctx, round, b) })
		}
		faults.Wait()
	}
	play := func(d *deck) {
		if round%3 < 2 && spare > 0 && total > 2 {
			spare--
			strikeTogether(d, instances)
		} else {
			strikeTogether(d)
		}
		round++
	}

	for ; damages > 0 && !r.t.Failed(); damages-- {
		strikeTogether(damage)
		play(servers)
		play(servers)
		must(r.t, r.checkStored(ctx))
	}
	r.endHealing(ctx)
	for total > 0 && !r.t.Failed() {
		// Retention also comes last, where no resync can mend the loss before it is judged.
		if (round+1)%kinds == 0 || total == 1 {
			play(retention)
		} else {
			play(servers)
		}
	}
}

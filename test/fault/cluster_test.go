package fault

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

// phaseFaults is how many faults a phase has, with the one that ends it.
const phaseFaults = 84

// A lane deals the faults of one kind of server, one after another.
type lane struct {
	*deck
	random       *rand.Rand
	longestPause time.Duration
}

// inflictClusterFaults goes in phases. In each, Kafka, PostgreSQL, ClickHouse and the
// instances suffer their faults side by side, each at its own pace. A fault that deletes
// events then follows alone, and begins by waiting until the copies have caught up.
//
// The first phase is the healing one, with damage in a lane of its own. In the others the
// groups lose their offsets before the end.
func (r *rig) inflictClusterFaults(ctx context.Context, total int) {
	must(r.t, r.shortenBackoff(ctx))
	lanes := []lane{
		{wanted(r.kafkaClusterFaults()), random(100), 2 * time.Second},
		{wanted(r.postgresPairFaults()), random(101), 2 * time.Second},
		{wanted(r.clickHouseClusterFaults()), random(102), time.Second},
		{&deck{all: r.instanceFaults()}, random(103), 3 * time.Second},
	}
	damage := lane{&deck{all: r.damageFaults()}, random(104), 10 * time.Second}
	random := random(0)

	for phase := 0; total > 0 && !r.t.Failed(); phase, total = phase+1, total-phaseFaults {
		ending := r.retention()
		// No resync may mend the last loss before it is judged.
		if phase%2 == 0 && total > phaseFaults {
			ending = fault{"topics recreated", r.recreateTopics}
		}
		if phase == 0 {
			r.sideBySide(ctx, phase, append(lanes, damage), min(total, phaseFaults)-1)
		} else {
			r.sideBySide(ctx, phase, lanes, min(total, phaseFaults)-2)
		}
		if r.t.Failed() {
			return
		}
		r.logProgress(ctx)
		if phase == 0 {
			r.endHealing(ctx)
		} else {
			r.strike(ctx, phase, aim(r.offsetsDeleted(), random, time.Second))
		}
		r.strike(ctx, phase, aim(ending, random, time.Second))
	}
}

func (r *rig) sideBySide(ctx context.Context, phase int, lanes []lane, total int) {
	var (
		dealt  atomic.Int64
		faults sync.WaitGroup
	)
	for _, l := range lanes {
		faults.Go(func() {
			for len(l.all) > 0 && !r.t.Failed() && dealt.Add(1) <= int64(total) {
				r.strike(ctx, phase, aim(l.deal(l.random), l.random, l.longestPause))
			}
		})
	}
	faults.Wait()
}

// logProgress shows that the faults hit instances at work, and not ones that only waited.
func (r *rig) logProgress(ctx context.Context) {
	ends := r.feed.record.Ends()
	stored, err := r.stored(ctx)
	must(r.t, err)
	waiting := map[string]int64{}
	for p, end := range ends {
		waiting[oracle.StreamOf(p.Topic)] += max(0, end-stored[p])
	}
	r.t.Logf("the phase ends with these offsets not stored: %v", waiting)
}

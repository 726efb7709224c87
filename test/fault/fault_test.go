package fault

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var (
	seed       = flag.Uint64("fault.seed", 1, "seed of the events and the faults")
	faultCount = flag.Int("fault.faults", 10, "how many faults to inflict; 30 are one of each kind")
	eventCount = flag.Int("fault.events", 10_000, "how many events to produce, at least")
)

// faultTime is a little less than a fault takes on average.
const faultTime = 1400 * time.Millisecond

func TestMain(m *testing.M) { stacktest.Main(m) }

func TestNothingIsLostUnderFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("needs servers, which -short rules out")
	}
	r, ctx, began := newRig(t), t.Context(), time.Now()
	random := func(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, stream)) }

	var (
		load     errgroup.Group
		calm     = make(chan struct{})
		produced int
		edits    [2][]oracle.Edit
	)
	load.Go(func() (err error) {
		produced, err = r.produce(ctx, newEvents(random(1)), calm)
		return err
	})
	for user := range edits {
		load.Go(func() (err error) {
			edits[user], err = r.editProjects(ctx, random(uint64(2+user)), calm)
			return err
		})
	}
	faults := r.inflictFaults(ctx, random(0), *faultCount)
	close(calm)
	must(t, load.Wait())
	t.Logf("seed %d: %d faults in %s", *seed, *faultCount, time.Since(began).Round(time.Second))
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		t.Logf("%4d  %s", faults[name], name)
	}

	r.awaitCatchUp(ctx)
	r.judge(produced, slices.Concat(edits[:]...))
	t.Log(r.command("verify", "handbook"), r.command("verify", "developer"))
	for _, in := range r.instances {
		must(t, in.end(syscall.SIGTERM))
	}
}

// produce keeps a steady pace until calm closes and it has made enough.
func (r *rig) produce(ctx context.Context, mix *events, calm <-chan struct{}) (produced int, err error) {
	const tick = 20 * time.Millisecond
	perSecond := float64(*eventCount) / (time.Duration(*faultCount) * faultTime).Seconds()
	promise := kgo.AbortingFirstErrPromise(r.producer)
	send := func(record *kgo.Record) {
		r.producer.Produce(ctx, record, promise.Promise())
		produced++
	}
	for _, record := range mix.places() {
		send(record)
	}
	for began := time.Now(); ; {
		select {
		case <-calm:
			for produced < *eventCount {
				send(mix.next())
			}
			return produced, promise.Err()
		case <-time.After(tick):
			for produced < int(perSecond*time.Since(began).Seconds()) {
				send(mix.next())
			}
		}
	}
}

func (r *rig) judge(produced int, edits []oracle.Edit) {
	t := r.t
	r.db.Reset() // its connections did not outlive the restarts
	ctx, cancel := context.WithTimeout(t.Context(), 5*stacktest.Patience)
	defer cancel()
	v, err := oracle.Judge(ctx, oracle.Scene{Brokers: r.Kafka.Brokers(), Postgres: r.db, ClickHouse: r.ClickHouse.Query, Edits: edits})
	must(t, err)
	t.Logf("%d events, %d of them defects, left %d rows; %d edits; %d project versions, and %d resends",
		v.Events, v.Defects, v.Rows, len(edits), v.ProjectVersions, v.Resends)
	if v.Events < produced || v.Defects == 0 || len(edits) == 0 || v.ProjectVersions <= len(edits) {
		t.Errorf("the run proves nothing: of %d events produced, some were not kept, or there was no defect, edit or refresh", produced)
	}
	for rule, count := range v.Violations {
		t.Errorf("%d violations of %q, such as: %s", count, rule, v.Examples[rule])
	}
}

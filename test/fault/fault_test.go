package fault

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var (
	seed       = flag.Uint64("fault.seed", 1, "seed of the events and the faults")
	faultCount = flag.Int("fault.faults", 10, "how many faults to inflict; 30 are one of each kind")
	only       = flag.String("fault.only", "", "a regular expression for the names of the servers' faults; damage and retention always come")
	onCluster  = flag.Bool("fault.cluster", false, "run on three brokers, a primary with a standby, and two ClickHouse replicas")
	quorum     = flag.Int("fault.quorum", 0, "PINSYNC_CLICKHOUSE_QUORUM on the cluster")
	eventCount = flag.Int("fault.events", 10_000, "how many events to produce, at least")
)

// faultTime is a little less than a fault takes on average.
const faultTime = 1400 * time.Millisecond

func random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, stream)) }

func TestMain(m *testing.M) { stacktest.Main(m) }

func TestNothingIsLostUnderFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("needs servers, which -short rules out")
	}
	r, ctx, began := newRig(t), t.Context(), time.Now()

	var (
		load  errgroup.Group
		calm  = make(chan struct{})
		edits [calmUsers + busyUsers][]oracle.Edit
		held  int
	)
	load.Go(func() error { return r.feed.run(ctx, calm) })
	for user := range edits {
		if *onCluster && user%2 == 1 { // eight servers leave less of a small machine
			continue
		}
		load.Go(func() (err error) {
			edits[user], err = r.editProjects(ctx, random(uint64(3+user)), user >= calmUsers, calm)
			return err
		})
	}
	load.Go(func() error {
		held = r.holdProjects(ctx, random(2), calm)
		return nil
	})
	r.awaitRows(ctx)
	if *onCluster {
		r.inflictClusterFaults(ctx, *faultCount)
	} else {
		r.inflictFaults(ctx, random(0), *faultCount)
	}
	close(calm)
	must(t, load.Wait())
	inflicted := 0
	for _, count := range r.counts {
		inflicted += count
	}
	t.Logf("seed %d: %d faults and %d held projects in %s", *seed, inflicted, held, time.Since(began).Round(time.Second))
	for _, name := range slices.Sorted(maps.Keys(r.counts)) {
		t.Logf("%4d  %s", r.counts[name], name)
	}

	r.awaitCatchUp(ctx)
	r.judge(slices.Concat(edits[:]...))
	r.mend(ctx)
	r.judge(slices.Concat(edits[:]...))
	for _, in := range r.instances {
		must(t, in.end(syscall.SIGTERM))
	}
	if more := r.countRepairs() - r.repairs; more > 0 && !r.healing {
		t.Errorf("%d repairs with PINSYNC_REPAIR=false, which may have hidden a consumer's fault", more)
	}
}

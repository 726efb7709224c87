// Package bench measures the real `pinsync run` beside its peers and each store's
// ceiling, interleaved on the same servers, with durability on and the rows checked.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

// Options says what to measure.
type Options struct {
	// Only names the works to run; empty means all of them.
	Only []string
	// Rounds is how many times each is measured. Figures are medians.
	Rounds int
	// Scale multiplies every size, for a quick look.
	Scale float64
	Kafka stack.KafkaKind
	// Binary is the pinsync to measure; by default the checkout's.
	Binary process.Binary
	// Against is another pinsync, such as the last release, for the work "compare".
	Against process.Binary
	// Alone leaves out the peers and ceilings of the backlogs and the rename.
	Alone bool
	// MemoryCap, if above 0, is the most bytes of data that the works audit and letters let pinsync map.
	MemoryCap int64
	// Profiles, if set, is a directory that gets a CPU profile of each `pinsync run`.
	Profiles string
}

// work measures one row of the table.
type work struct {
	name    string
	measure func(*lab, context.Context) error
}

func works() []work {
	return []work{
		{"handbook", (*lab).handbook},
		{"resend", (*lab).resend},
		{"developer", (*lab).developer},
		{"developer-50k", (*lab).developerInLargeInserts},
		{"rename", (*lab).rename},
		{"latency", (*lab).latency},
		{"contention", (*lab).contention},
		{"saves", (*lab).saves},
		{"refusals", (*lab).handbookRefusals},
		{"envelope", (*lab).envelope},
		{"declared", (*lab).declared},
		{"dimensions", (*lab).manyDimensions},
		{"refusals-dimension", (*lab).dimensionRefusals},
		{"compare", (*lab).compare},
		{"clocks", (*lab).clocks},
		{"rebuild", (*lab).rebuild},
		{"audit", (*lab).audit},
		{"letters", (*lab).letters},
		{"outage", (*lab).outage},
		{"compressed", (*lab).compressed},
		{"handbook-x10", func(l *lab, ctx context.Context) error {
			return l.tenfold(ctx, "Handbook", handbookCities, l.handbookBacklog)
		}},
		{"developer-x10", func(l *lab, ctx context.Context) error {
			return l.tenfold(ctx, "Developer", developerEvents, l.developerBacklog)
		}},
		{"rename-x10", func(l *lab, ctx context.Context) error {
			return l.tenfold(ctx, "Rename", renamedProjects, l.renameBacklog)
		}},
	}
}

// lab is the servers and what is being measured on them.
type lab struct {
	Options
	*stack.Stack
	kafka         *kgo.Client
	admin         *kadm.Client
	out, progress io.Writer
	names         *int
	dir           string // for files

	// extra are settings for every run, and wrap, if set, changes every event.
	extra []string
	wrap  func(*kgo.Record)
}

// Run prints the results to out, and each round to progress.
func Run(ctx context.Context, opts Options, out, progress io.Writer) error {
	for _, name := range opts.Only {
		if !slices.ContainsFunc(works(), func(w work) bool { return w.name == name }) {
			return fmt.Errorf("there is no work named %q", name)
		}
	}
	if opts.Rounds < 1 || opts.Scale <= 0 {
		return errors.New("rounds and scale must be above 0")
	}
	if slices.Contains(opts.Only, "compare") && opts.Against == "" {
		return errors.New("compare needs a binary to measure against")
	}
	if opts.Profiles != "" && opts.Binary+opts.Against != "" {
		return errors.New("only the checkout's pinsync can be profiled")
	}
	dir, err := os.MkdirTemp("", "pinsync-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if opts.Profiles != "" {
		opts.Binary, err = buildProfiled(ctx, dir, opts.Profiles)
	} else if opts.Binary == "" {
		opts.Binary, err = process.Build(ctx, dir)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Medians of %d rounds, with the range in brackets.\n", opts.Rounds)
	for _, w := range works() {
		if len(opts.Only) == 0 || slices.Contains(opts.Only, w.name) {
			if err := w.run(ctx, &lab{Options: opts, out: out, progress: progress, names: new(int), dir: dir}); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

// run gives the work fresh servers, so that none inherits another's data.
func (w work) run(ctx context.Context, l *lab) (err error) {
	if l.Stack, err = stack.Start(ctx, stack.Options{Kafka: l.Options.Kafka, Progress: l.progress}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if l.kafka, err = kgo.NewClient(kgo.SeedBrokers(l.brokers()...)); err != nil {
		return err
	}
	defer l.kafka.Close()
	l.admin = kadm.NewClient(l.kafka)
	return w.measure(l, ctx)
}

func (l *lab) brokers() []string { return l.Stack.Kafka.Brokers() }

func (l *lab) scaled(n int) int { return max(1, int(float64(n)*l.Scale)) }

// name returns a new name for a database, a topic or a group.
func (l *lab) name(purpose string) string {
	*l.names++
	return fmt.Sprintf("bench_%s_%d_%d", purpose, os.Getpid(), *l.names)
}

package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

// failures are those of a command that goes on with its other streams.
type failures struct {
	adviser adviser
	// reasons has each one's text, by its stream.
	reasons map[string]string
	err     error
}

func newFailures(a adviser) *failures { return &failures{adviser: a, reasons: map[string]string{}} }

func (f *failures) add(name string, err error) {
	f.reasons[name] = f.adviser.explain(err)
	if f.err == nil {
		f.err = fmt.Errorf("%s: %w", name, err)
	} else {
		f.err = fmt.Errorf("%w; %s: %w", f.err, name, err)
	}
}

// streamsArg is a STREAM that may be left out, for all of them.
type streamsArg struct {
	Stream string `arg:"" optional:"" help:"${streams}. By default every stream."`
}

// coverage says which streams a command for all of them has not done, and why.
type coverage struct {
	*failures
	leftOut map[string]string
}

// eachStream calls do for every stream that has a store, whatever becomes of the others.
func (sys *system) eachStream(ctx context.Context, do func(stream) error) (coverage, error) {
	if err := sys.open(); err != nil {
		return coverage{}, err
	}
	built, err := sys.build(nil, nil)
	if err != nil {
		return coverage{}, err
	}
	failed := newFailures(sys.con.adviser)
	for _, st := range built.streams {
		if err := do(st); err != nil {
			failed.add(st.Name(), err)
		}
		if ctx.Err() != nil {
			return coverage{}, ctx.Err()
		}
	}
	return coverage{failed, sys.streamsLeftOut(ctx, failed)}, nil
}

// streamsLeftOut returns those that exist but that this shell cannot reach, so that "every stream" does not mislead.
func (sys *system) streamsLeftOut(ctx context.Context, failed *failures) map[string]string {
	leftOut := map[string]string{}
	for _, st := range sys.plan.Streams {
		if !sys.isOpen(st.Store) {
			leftOut[st.Name] = errNoDSN(st.Store).Error()
		}
	}
	for _, store := range sys.stores {
		// A store that cannot be asked has failed its streams, and is not waited for again.
		if slices.ContainsFunc(sys.plan.Streams, func(st *part.Stream) bool { return st.Store == store && failed.reasons[st.Name] != "" }) {
			continue
		}
		sections, err := recordedSections(ctx, store)
		if err != nil {
			failed.add(store.Flags.Prefix, err)
		}
		for _, section := range sections {
			name, isDimension := strings.CutPrefix(section.Name, definition.DimensionPrefix)
			if isDimension && !slices.Contains(sys.streamNames(), name) {
				leftOut[name] = sys.con.explain(errNotInFile)
			}
		}
	}
	return leftOut
}

// warn names the streams that were left out.
func (c coverage) warn(con console) {
	for _, name := range slices.Sorted(maps.Keys(c.leftOut)) {
		fmt.Fprintln(con.err, printable(fmt.Sprintf("%s is left out: %s", name, c.leftOut[name])))
	}
}

package cli

import (
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

// stream is an *app.Stream of any row type.
type stream = part.Operations

// useCases are those that a command asked for.
type useCases struct {
	streams []stream
	relay   *app.Relay // may be nil
}

// selection names streams and the outbox. Empty means all that have a store.
type selection []string

func (s selection) includes(name string) bool { return len(s) == 0 || slices.Contains(s, name) }

// build returns the chosen use cases of an open system.
func (sys *system) build(chosen selection, observer ports.Observer) (useCases, error) {
	var built useCases
	env := sys.env(chosen, observer)
	for _, st := range sys.plan.Streams {
		if ok, err := sys.wants(chosen, st.Name, st.Store); err != nil {
			return useCases{}, err
		} else if ok {
			built.streams = append(built.streams, st.Build(env))
		}
	}
	if outbox := sys.plan.Outbox; outbox != nil {
		if ok, err := sys.wants(chosen, ports.StreamOutbox, outbox.Store); err != nil {
			return useCases{}, err
		} else if ok {
			built.relay = outbox.Build(env)
		}
	}
	return built, nil
}

// wants fails for a use case that was chosen by name but has no store.
func (sys *system) wants(chosen selection, name string, store *part.Store) (bool, error) {
	if slices.Contains(chosen, name) && !sys.isOpen(store) {
		return false, errNoDSN(store)
	}
	return chosen.includes(name) && sys.isOpen(store), nil
}

// streamArg is the STREAM that an operator's command works on.
type streamArg struct {
	Stream string `arg:"" enum:"${streams}" help:"${streams_help}."`
}

func (a streamArg) with(sys *system, do func(stream) error) error {
	if err := sys.open(); err != nil {
		return err
	}
	built, err := sys.build(selection{a.Stream}, nil)
	if err != nil {
		return err
	}
	return do(built.streams[0])
}

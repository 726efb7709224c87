package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// system opens, from the settings, as much of a program as one command needs.
type system struct {
	plan     *part.Plan
	con      console
	settings processSettings
	// variables are the names of the settings in the environment.
	variables []string
	// given are the texts that flags and variables gave the settings.
	given []string

	stores   []*part.Store // those that are open
	broker   ports.Broker  // nil for a command that needs none
	log      *slog.Logger
	cleanups []func()
}

func (sys *system) onClose(cleanup func()) { sys.cleanups = append(sys.cleanups, cleanup) }

func (sys *system) close() {
	for _, cleanup := range slices.Backward(sys.cleanups) {
		cleanup()
	}
}

// openStores opens the stores that have a DSN, which may be none.
func (sys *system) openStores() error {
	for _, store := range sys.plan.Stores {
		dsn, err := store.Database.Resolve(store.Flags.Prefix)
		if err != nil {
			return err
		}
		if dsn == "" {
			continue
		}
		cleanup, err := store.Open(dsn)
		if err != nil {
			return err
		}
		sys.onClose(cleanup)
		sys.stores = append(sys.stores, store)
	}
	return nil
}

// requireStores is openStores for a command that needs at least one.
func (sys *system) requireStores() error {
	if err := sys.openStores(); err != nil {
		return err
	}
	if len(sys.stores) > 0 {
		return nil
	}
	all := sys.plan.Stores
	if len(all) == 1 {
		return errNoDSN(all[0])
	}
	a, b := dsnFlag(all[0]), dsnFlag(all[1])
	return fmt.Errorf("set %s, %s or both (--%s, --%s)", setting.Variable(a), setting.Variable(b), a, b)
}

func (sys *system) isOpen(store *part.Store) bool { return slices.Contains(sys.stores, store) }

func dsnFlag(store *part.Store) string { return store.Flags.Prefix + "-dsn" }

func errNoDSN(store *part.Store) error { return setting.Bad(dsnFlag(store), "is not set") }

func (sys *system) openBroker() error {
	broker, cleanup, err := sys.plan.Broker.Open(sys.log)
	if err != nil {
		return err
	}
	sys.onClose(cleanup)
	sys.broker = broker
	return nil
}

// open opens what the use cases need: a store at least, and the broker.
func (sys *system) open() error {
	if err := sys.requireStores(); err != nil {
		return err
	}
	return sys.openBroker()
}

// unopenedBroker lets migrate and get build the streams, of which they use only the stores.
type unopenedBroker struct{ ports.Broker }

// env gives observer, which may be nil, to the chosen use cases.
func (sys *system) env(chosen selection, observer ports.Observer) part.Env {
	return part.Env{
		Broker: cmp.Or[ports.Broker](sys.broker, unopenedBroker{}), Logger: sys.log,
		Retry:      app.Backoff{Min: sys.settings.RetryMin, Max: sys.settings.RetryMax},
		CheckEvery: sys.settings.CheckEvery, VerifyEvery: sys.settings.verifyEvery(), ReportOnly: !sys.settings.Repair,
		Observer: func(name string) ports.Observer {
			if !chosen.includes(name) {
				return nil
			}
			return observer
		},
	}
}

// stream is an *app.Stream of any row type.
type stream = part.Operations

// useCases are those that a command asked for.
type useCases struct {
	streams []stream
	relay   *app.Relay // may be nil
}

// differences returns how the streams' definitions differ from the stored ones.
func (u useCases) differences(ctx context.Context) ([]definition.Difference, error) {
	var differences []definition.Difference
	for _, st := range u.streams {
		err := st.CheckDefinition(ctx)
		if mismatch, ok := errors.AsType[*definition.Mismatch](err); ok {
			differences = append(differences, mismatch.Differences...)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", st.Name(), err)
		}
	}
	return differences, nil
}

// selection names streams and the outbox. Empty means all that have a store.
type selection []string

func (s selection) includes(name string) bool { return len(s) == 0 || slices.Contains(s, name) }

// build returns the chosen use cases of an open system.
func (sys *system) build(chosen selection, observer ports.Observer) (useCases, error) {
	var built useCases
	env := sys.env(chosen, observer)
	for _, st := range sys.plan.Streams {
		wanted, err := sys.wants(chosen, st.Name, st.Store)
		if err != nil {
			return useCases{}, err
		}
		if wanted {
			built.streams = append(built.streams, st.Build(env))
		}
	}
	if outbox := sys.plan.Outbox; outbox != nil {
		wanted, err := sys.wants(chosen, ports.StreamOutbox, outbox.Store)
		if err != nil {
			return useCases{}, err
		}
		if wanted {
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
	Stream string `arg:"" help:"${streams}."`
}

func (a streamArg) with(ctx context.Context, sys *system, do func(stream) error) error {
	if err := sys.checkName(ctx, a.Stream, sys.streamNames()); err != nil {
		return err
	}
	if err := sys.open(); err != nil {
		return err
	}
	built, err := sys.build(selection{a.Stream}, nil)
	if err != nil {
		return err
	}
	return do(built.streams[0])
}

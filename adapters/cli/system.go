package cli

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

// system opens, from the settings, as much of a program as one command needs.
type system struct {
	plan     *part.Plan
	con      console
	settings processSettings

	stores   []*part.Store // those that are open
	broker   *part.OpenBroker
	log      *slog.Logger
	cleanups []func()
}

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
		db, err := store.Open(dsn)
		if err != nil {
			return err
		}
		sys.stores, sys.cleanups = append(sys.stores, store), append(sys.cleanups, func() { _ = db.Close() })
	}
	return nil
}

// requireStores is openStores for a command that needs at least one.
func (sys *system) requireStores() error {
	if err := sys.openStores(); err != nil || len(sys.stores) > 0 {
		return err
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

// openBroker also makes the logger, which only commands with a broker use.
func (sys *system) openBroker() (err error) {
	if sys.log, err = newLogger(&sys.settings, sys.con); err != nil {
		return err
	}
	if sys.broker, err = sys.plan.Broker.Open(sys.log); err != nil {
		return err
	}
	sys.cleanups = append(sys.cleanups, sys.broker.Close)
	return nil
}

// open opens what the use cases need: a store at least, and the broker.
func (sys *system) open() error {
	if err := sys.requireStores(); err != nil {
		return err
	}
	return sys.openBroker()
}

// env gives observer, which may be nil, to the chosen use cases.
func (sys *system) env(chosen selection, observer ports.Observer) part.Env {
	return part.Env{
		Broker: sys.broker.Client, Logger: sys.log,
		Retry:      app.Backoff{Min: sys.settings.RetryMin, Max: sys.settings.RetryMax},
		CheckEvery: sys.settings.CheckEvery, VerifyEvery: sys.settings.VerifyEvery,
		Observer: func(name string) ports.Observer {
			if !chosen.includes(name) {
				return nil
			}
			return observer
		},
	}
}

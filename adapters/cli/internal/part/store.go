package part

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// Store is a database server. Without a DSN it stays closed, and the commands
// leave out whatever lives in it.
type Store struct {
	Flags    Flags
	Database *setting.Database // within Flags.Values
	// Open does no I/O. The fields after it may be used once it has passed.
	Open func(dsn string) (cleanup func(), err error)
	// Address is where the store is, with no password.
	Address     func() string
	Definitions func(context.Context) (definition.Records, error)
	Migrations  []Migration
}

// String names an open store and its address.
func (s *Store) String() string { return s.Flags.Title + " at " + s.Address() }

// ErrAdoptable means that a Migration has refused a table that it may be told to adopt.
var ErrAdoptable = errors.New("it can also be adopted")

// Migration creates or upgrades some tables of an open store.
type Migration struct {
	Subject func() string // as in "schema chessboard"
	SQL     func() string
	// Run with adopt also takes over a table that someone else made.
	Run func(ctx context.Context, adopt bool) error
	// Pending says what Run would do, or why it would refuse.
	Pending func(ctx context.Context, adopt bool) ([]string, error)
	// RunsHostCode says that Run also runs a host's own migration, which Pending knows nothing of.
	RunsHostCode bool
	// Warnings is that of the ports.Store, and is asked after Run.
	Warnings func(context.Context) ([]ports.Warning, error)
}

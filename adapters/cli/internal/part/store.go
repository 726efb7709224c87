package part

import (
	"context"
	"errors"
	"io"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/ports"
)

// Store is a database server. Without a DSN it stays closed, and the commands
// leave out whatever lives in it.
type Store struct {
	Flags    Flags
	Database *setting.Database // within Flags.Values
	// Open does no I/O.
	Open       func(dsn string) (io.Closer, error)
	Migrations []Migration
}

// ErrAdoptable means that a Migration's Run has refused a table that its Adopt may take.
var ErrAdoptable = errors.New("it can also be adopted")

// Migration creates or upgrades some tables of an open store.
type Migration struct {
	Subject func() string // as in "schema chessboard"
	SQL     func() string
	Run     func(context.Context) error
	// Adopt, if set, is Run that also takes over a table that someone else made.
	Adopt func(context.Context) error
	// Warnings is that of the ports.Store, and is asked after Run.
	Warnings func(context.Context) ([]ports.Warning, error)
}

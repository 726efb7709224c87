package part

import (
	"context"
	"io"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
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

// Migration creates or upgrades some tables of an open store.
type Migration struct {
	Subject func() string // as in "schema chessboard"
	SQL     func() string
	Run     func(context.Context) error
	// Adopt, if set, is Run that also takes over a table that someone else made.
	Adopt func(context.Context) error
	// Warning, if set, is asked after Run. It is empty if all is well.
	Warning func(context.Context) (string, error)
}

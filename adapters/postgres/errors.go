package postgres

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// SQLSTATE codes and classes.
const (
	dataException        = "22"
	invalidParameter     = "22023"
	integrityViolation   = "23"
	uniqueViolation      = "23505"
	noDatabase           = "3D000"
	noSchema             = "3F000"
	serializationFailure = "40001"
	deadlock             = "40P01"
	noColumn             = "42703"
	noTable              = "42P01"
	duplicateDatabase    = "42P04"
	duplicateTable       = "42P07"
)

// classified is a server's error together with its meaning in the ports' protocol.
type classified struct {
	text           string
	meaning, cause error
}

func (c *classified) Error() string   { return c.text }
func (c *classified) Unwrap() []error { return []error{c.meaning, c.cause} }

func classify(err error) error {
	server, ok := errors.AsType[*pgconn.PgError](err)
	if _, done := errors.AsType[*classified](err); !ok || done {
		return err
	}
	switch code := server.Code; {
	case code == serializationFailure, code == deadlock, code == uniqueViolation && isOwnKey(server):
		return &classified{fmt.Sprintf("%v: %v", ports.ErrConflict, err), ports.ErrConflict, err}
	case strings.HasPrefix(code, dataException), strings.HasPrefix(code, integrityViolation):
		return &classified{err.Error(), event.Defectf(event.CodeStoreRefused, "%s (SQLSTATE %s)", server.Message, code), err}
	case code == noTable, code == noSchema, code == noDatabase:
		return &classified{fmt.Sprintf("%v: %v", err, ports.ErrNotMigrated), ports.ErrNotMigrated, err}
	}
	return err
}

func isOwnKey(server *pgconn.PgError) bool {
	table := server.TableName
	return server.ConstraintName == table+"_pkey" && (strings.HasPrefix(table, "handbook_") || strings.HasPrefix(table, "pinsync_"))
}

func sqlState(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

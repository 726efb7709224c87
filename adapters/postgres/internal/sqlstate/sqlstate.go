// Package sqlstate says what a PostgreSQL error means in the protocol of package ports.
package sqlstate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// SQLSTATE codes that a caller tells apart.
const (
	InvalidParameter  = "22023"
	UniqueViolation   = "23505"
	ReadOnly          = "25006"
	NoDatabase        = "3D000"
	NoSetting         = "42704"
	DuplicateDatabase = "42P04"
)

// SQLSTATE codes and classes that only this package needs.
const (
	dataException        = "22"
	integrityViolation   = "23"
	noSchema             = "3F000"
	serializationFailure = "40001"
	deadlock             = "40P01"
	syntaxOrAccess       = "42"
	noTable              = "42P01"
	diskFull             = "53100"
	limitExceeded        = "54000"
	lockNotAvailable     = "55P03"
	shutdown             = "57P"
)

// OutageClasses are about the connection, the transaction, the schema, rights or the
// server's state, and never about a row's data, even if a trigger raises them.
var OutageClasses = []string{
	"08", "0A", "24", "25", "26", "28", "2D", "34", "3B", "3D", "3F", "40", "42", "53", "55", "57", "58", "72", "F0", "HV", "XX",
}

// ErrRowSecurity gives the cure for a policy that applies to our role.
var ErrRowSecurity = errors.New("row-level security may hide rows from pinsync: give its role BYPASSRLS, " +
	"or let it own the table and do not FORCE the policies")

// classified is a server's error together with its meaning in the ports' protocol.
type classified struct {
	text           string
	meaning, cause error
}

func (c *classified) Error() string   { return c.text }
func (c *classified) Unwrap() []error { return []error{c.meaning, c.cause} }

// Classify adds its meaning to a server's error, and returns any other as it is.
func Classify(err error) error {
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	_, done := errors.AsType[*classified](err)
	if !fromServer || done {
		return err
	}
	reason := fmt.Sprintf("%s (SQLSTATE %s)", server.Message, server.Code)
	code := server.Code
	switch {
	case code == serializationFailure, code == deadlock, code == UniqueViolation && isOwnKey(server):
		return &classified{fmt.Sprintf("%v: %v", ports.ErrConflict, err), ports.ErrConflict, err}
	case code == lockNotAvailable:
		return &classified{fmt.Sprintf("%v: %v", ports.ErrLockWait, err), ports.ErrLockWait, err}
	case strings.HasPrefix(code, dataException), strings.HasPrefix(code, integrityViolation),
		code == limitExceeded && server.ConstraintName != "": // too large for that index
		return &classified{err.Error(), &event.Defect{Code: event.CodeStoreRefused, Reason: reason}, err}
	case code == noTable, code == noSchema, code == NoDatabase:
		return &classified{fmt.Sprintf("%v: %v", err, ports.ErrNotMigrated), ports.ErrNotMigrated, err}
	case server.Routine == "check_enable_rls": // Its code is that of any missing right.
		return &classified{fmt.Sprintf("%v: %v", err, ErrRowSecurity), ErrRowSecurity, err}
	case code == diskFull, code == ReadOnly, strings.HasPrefix(code, shutdown):
		return &classified{err.Error(), ports.ErrUnavailable, err}
	case !slices.ContainsFunc(OutageClasses, func(class string) bool { return strings.HasPrefix(code, class) }):
		// A trigger may object to every row, and 54000 is also a server that has run out of transaction ids.
		raisedAt, _, _ := strings.Cut(server.Where, "\n")
		return &classified{err.Error(), &ports.Objection{Rule: code + " " + raisedAt, Reason: reason, Err: err}, err}
	}
	return err
}

func isOwnKey(server *pgconn.PgError) bool {
	table := server.TableName
	return server.ConstraintName == table+"_pkey" && (strings.HasPrefix(table, "handbook_") || strings.HasPrefix(table, "pinsync_"))
}

// IsRejectedStatement reports whether the server would not run a statement at all: for what it
// names, for the role's rights, or because it is read-only.
func IsRejectedStatement(err error) bool {
	code := Of(err)
	return strings.HasPrefix(code, syntaxOrAccess) || code == noSchema || code == ReadOnly
}

// Of returns the code of a server's error, or "" for any other.
func Of(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

package postgres

import (
	"errors"
	"fmt"
	"slices"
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
	readOnly             = "25006"
	noDatabase           = "3D000"
	noSchema             = "3F000"
	serializationFailure = "40001"
	deadlock             = "40P01"
	noColumn             = "42703"
	noSetting            = "42704"
	noTable              = "42P01"
	duplicateDatabase    = "42P04"
	duplicateTable       = "42P07"
	diskFull             = "53100"
	limitExceeded        = "54000"
	lockNotAvailable     = "55P03"
	shutdown             = "57P"
)

// outageClasses are about the connection, the transaction, the schema, rights or the
// server's state, and never about a row's data, even if a trigger raises them.
var outageClasses = []string{
	"08", "0A", "24", "25", "26", "28", "2D", "34", "3B", "3D", "3F", "40", "42", "53", "55", "57", "58", "72", "F0", "HV", "XX",
}

var errRowSecurity = errors.New("row-level security may hide rows from pinsync: give its role BYPASSRLS, " +
	"or let it own the table and do not FORCE the policies")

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
	reason := fmt.Sprintf("%s (SQLSTATE %s)", server.Message, server.Code)
	switch code := server.Code; {
	case code == serializationFailure, code == deadlock, code == uniqueViolation && isOwnKey(server):
		return &classified{fmt.Sprintf("%v: %v", ports.ErrConflict, err), ports.ErrConflict, err}
	case code == lockNotAvailable:
		return &classified{fmt.Sprintf("%v: %v", ports.ErrLockWait, err), ports.ErrLockWait, err}
	case strings.HasPrefix(code, dataException), strings.HasPrefix(code, integrityViolation),
		code == limitExceeded && server.ConstraintName != "": // too large for that index
		return &classified{err.Error(), &event.Defect{Code: event.CodeStoreRefused, Reason: reason}, err}
	case code == noTable, code == noSchema, code == noDatabase:
		return &classified{fmt.Sprintf("%v: %v", err, ports.ErrNotMigrated), ports.ErrNotMigrated, err}
	case server.Routine == "check_enable_rls":
		return &classified{fmt.Sprintf("%v: %v", err, errRowSecurity), errRowSecurity, err}
	case code == diskFull, code == readOnly, strings.HasPrefix(code, shutdown):
		return &classified{err.Error(), ports.ErrUnavailable, err}
	case !slices.ContainsFunc(outageClasses, func(class string) bool { return strings.HasPrefix(code, class) }):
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

func sqlState(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

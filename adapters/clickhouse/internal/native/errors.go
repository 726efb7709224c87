package native

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/uptrace/go-clickhouse/ch"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// The server's error codes that a retry cannot mend.
const (
	codeUnknownTable       = 60
	codeUnknownDatabase    = 81
	codeViolatedConstraint = 469
)

// maxMessageBytes cuts an exception short, as it may quote a whole statement or row.
const maxMessageBytes = 1 << 10

// quotedStatement is how the server ends a message about a name.
var quotedStatement = regexp.MustCompile(`(?is) in scope .*`)

// Exception is a refusal of the server that package ports has no term for.
type Exception struct {
	Code    int
	Message string
	// InExpression says that the server was computing a value, and not reading or writing data.
	InExpression bool
}

func (e *Exception) Error() string { return fmt.Sprintf("code %d: %s", e.Code, e.Message) }

// classify puts a server's exception in the terms of package ports.
func classify(err error) error {
	exception, ok := errors.AsType[*ch.Error](err)
	if !ok {
		return err
	}
	message := strings.ToValidUTF8(exception.Message[:min(len(exception.Message), maxMessageBytes)], "")
	switch exception.Code {
	case codeViolatedConstraint:
		return &event.Defect{Code: event.CodeStoreRefused, Reason: message}
	case codeUnknownTable, codeUnknownDatabase:
		// The table may be one that a materialized view writes to, so its name stays.
		missing := quotedStatement.ReplaceAllString(message, "")
		return fmt.Errorf("%s: %w", strings.TrimSuffix(missing, "."), ports.ErrNotMigrated)
	default:
		return &Exception{Code: int(exception.Code), Message: message, InExpression: strings.Contains(exception.Message, "while executing '")}
	}
}

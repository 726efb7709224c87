package clickhouse

import (
	"errors"
	"fmt"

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

// classify puts a server's exception in the terms of package ports.
func classify(err error) error {
	exception, ok := errors.AsType[*ch.Error](err)
	if !ok {
		return err
	}
	switch exception.Code {
	case codeViolatedConstraint:
		return event.Defectf(event.CodeStoreRefused, "%s", exception.Message)
	case codeUnknownTable, codeUnknownDatabase:
		return fmt.Errorf("%s: %w", exception.Message, ports.ErrNotMigrated)
	default:
		return fmt.Errorf("code %d: %w", exception.Code, err)
	}
}

// fromServer tells an answer of the server from a failure of the link.
func fromServer(err error) bool {
	_, ok := errors.AsType[*ch.Error](err)
	return ok
}

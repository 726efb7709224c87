package database

import (
	"errors"
	"slices"
	"strconv"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/ports"
)

// The server's error codes that callers tell apart.
const (
	CodeUnknownIdentifier = 47
	CodeReadOnly          = 164
	CodeThrown            = 395
	CodeSettingForbidden  = 452
	CodeAccessDenied      = 497
	CodeNotDeterministic  = 704
)

// HasCode reports whether err is the server's exception with one of codes.
func HasCode(err error, codes ...int) bool {
	exception, ok := errors.AsType[*native.Exception](err)
	return ok && slices.Contains(codes, exception.Code)
}

// IsTooLarge reports whether the server may take the same rows a few at a time.
func IsTooLarge(err error) bool {
	exception, ok := errors.AsType[*native.Exception](err)
	return ok && exception.TooLarge()
}

// IsBadValue reports whether an expression failed for some value, which need not be a row's own.
func IsBadValue(err error) bool {
	exception, ok := errors.AsType[*native.Exception](err)
	return ok && exception.InExpression && exception.MayBeData()
}

// MayBeData reports whether a row's values may have caused err.
func MayBeData(err error) bool { return AsObjection(err) != nil }

// AsObjection returns nil unless a row's values may have caused err.
func AsObjection(err error) *ports.Objection {
	exception, ok := errors.AsType[*native.Exception](err)
	if !ok || !exception.MayBeData() {
		return nil
	}
	return &ports.Objection{
		Rule:   strconv.Itoa(exception.Code),
		Reason: "an expression of a column or a view failed: " + exception.Error(),
		Err:    err,
	}
}

package database

import (
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/event"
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

// badValueCodes say that an expression failed for a row's own values. A code that an
// outage, a limit or a damaged part can also give must stay out, or good rows would be lost.
var badValueCodes = []int{
	6,   // CANNOT_PARSE_TEXT
	25,  // CANNOT_PARSE_ESCAPE_SEQUENCE
	26,  // CANNOT_PARSE_QUOTED_STRING
	27,  // CANNOT_PARSE_INPUT_ASSERTION_FAILED
	38,  // CANNOT_PARSE_DATE
	41,  // CANNOT_PARSE_DATETIME
	69,  // ARGUMENT_OUT_OF_BOUND
	70,  // CANNOT_CONVERT_TYPE
	72,  // CANNOT_PARSE_NUMBER
	131, // TOO_LARGE_STRING_SIZE
	153, // ILLEGAL_DIVISION
	321, // VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
	349, // CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
	376, // CANNOT_PARSE_UUID
	407, // DECIMAL_OVERFLOW
	441, // CANNOT_PARSE_DOMAIN_VALUE_FROM_STRING
	467, // CANNOT_PARSE_BOOL
	675, // CANNOT_PARSE_IPV4
	676, // CANNOT_PARSE_IPV6
	691, // UNKNOWN_ELEMENT_OF_ENUM
	CodeThrown,
}

// HasCode reports whether err is the server's exception with one of codes.
func HasCode(err error, codes ...int) bool {
	exception, ok := errors.AsType[*native.Exception](err)
	return ok && slices.Contains(codes, exception.Code)
}

// IsBadValue reports whether an expression failed for a row's own values.
func IsBadValue(err error) bool { return HasCode(err, badValueCodes...) }

// AsDefect returns err, as an *event.Defect if a row's values caused it.
func AsDefect(err error) error {
	if IsBadValue(err) {
		return event.Defectf(event.CodeStoreRefused, "an expression of a column or a view failed: %v", err)
	}
	return err
}

package handbook

import "strings"

// ErrorCode is the platform's code for a refused reference. It is an error
// itself, so that errors.Is(err, ErrCityNotFound) works.
type ErrorCode string

// The codes of a ReferenceError.
const (
	ErrCountryNotFound  ErrorCode = "CHESSBOARD_COUNTRY_NOT_FOUND"
	ErrRegionNotFound   ErrorCode = "CHESSBOARD_REGION_NOT_FOUND"
	ErrCityNotFound     ErrorCode = "CHESSBOARD_CITY_NOT_FOUND"
	ErrCurrencyNotFound ErrorCode = "CHESSBOARD_CURRENCY_NOT_FOUND"

	ErrCountryArchived  ErrorCode = "CHESSBOARD_COUNTRY_ARCHIVED"
	ErrRegionArchived   ErrorCode = "CHESSBOARD_REGION_ARCHIVED"
	ErrCityArchived     ErrorCode = "CHESSBOARD_CITY_ARCHIVED"
	ErrCurrencyArchived ErrorCode = "CHESSBOARD_CURRENCY_ARCHIVED"

	ErrCityRegionMismatch    ErrorCode = "CHESSBOARD_CITY_REGION_MISMATCH"
	ErrCityCountryMismatch   ErrorCode = "CHESSBOARD_CITY_COUNTRY_MISMATCH"
	ErrRegionCountryMismatch ErrorCode = "CHESSBOARD_REGION_COUNTRY_MISMATCH"
)

func (c ErrorCode) Error() string { return string(c) }

// ReferenceError says why an entity may not point at the record with this Key.
type ReferenceError struct {
	Code ErrorCode
	Key  Key
}

func (e *ReferenceError) Error() string { return string(e.Code) + ": " + e.Key.String() }

// Unwrap returns the code.
func (e *ReferenceError) Unwrap() error { return e.Code }

func notFound(kind Kind) ErrorCode { return codeFor(kind, "NOT_FOUND") }
func archived(kind Kind) ErrorCode { return codeFor(kind, "ARCHIVED") }

func codeFor(kind Kind, problem string) ErrorCode {
	return ErrorCode("CHESSBOARD_" + strings.ToUpper(kind.String()) + "_" + problem)
}

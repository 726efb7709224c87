package batch

import (
	"errors"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Isolate finds by halving which of the suspects the store refuses, and blames
// each. It leaves the effect of every try that succeeds in place.
func Isolate[T any](suspects []T, try func([]T) error, blame func(T, *event.Defect)) error {
	err := try(suspects)
	defect, refused := errors.AsType[*event.Defect](err)
	switch {
	case !refused || len(suspects) == 0:
		return err
	case len(suspects) == 1:
		blame(suspects[0], defect)
		return nil
	}
	half := len(suspects) / 2
	if err := Isolate(suspects[:half], try, blame); err != nil {
		return err
	}
	return Isolate(suspects[half:], try, blame)
}

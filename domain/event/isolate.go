package event

import "errors"

// Isolate finds the suspects that make try return a *Defect, and calls blame for each. It stops
// at any other error. Each suspect, in order, is either blamed or part of one try that succeeded.
//
// It goes through the suspects once, a piece at a time, and halves a piece that fails. After the
// first refusal, a piece is half the mean distance between the refusals so far. So rare refusals
// cost a few tries each, and common ones about one try for each suspect.
func Isolate[T any](suspects []T, try func([]T) error, blame func(T, *Defect)) error {
	// failing counts the next suspects that are known to include a refused one.
	var done, blamed, failing int
	for done < len(suspects) {
		step := len(suspects)
		if failing > 0 {
			step = failing / 2
		} else if blamed > 0 {
			step = done / blamed / 2
		}
		step = min(max(step, 1), len(suspects)-done)

		err := try(suspects[done : done+step])
		switch defect, refused := errors.AsType[*Defect](err); {
		case err == nil:
			done, failing = done+step, max(failing-step, 0)
		case !refused:
			return err
		case step == 1:
			blame(suspects[done], defect)
			done, blamed, failing = done+1, blamed+1, 0
		default:
			failing = step
		}
	}
	return nil
}

package event

import "errors"

// Isolate finds which of the suspects make try return a *Defect, and blames each. It stops at
// any other error. Every suspect ends up, in order, either blamed or in one try that succeeded.
//
// It makes one pass, in steps of half the mean distance between the refusals so far, and halves
// only a step that fails. So rare refusals cost a few tries each, and common ones about one try
// for each suspect.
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

package event

// Resolution is how a dead letter was settled.
type Resolution string

// The resolutions.
const (
	Replayed   Resolution = "replayed"   // the original event went through the handler
	Corrected  Resolution = "corrected"  // another event went through in its place
	Superseded Resolution = "superseded" // the replay found a newer row, or another of its version
	Discarded  Resolution = "discarded"
)

// ResolutionOf says how a replay with this outcome settles its letter. isStored says
// that the copy holds exactly the letter's row. It reports false if the letter stays
// unresolved.
func ResolutionOf(outcome Outcome, corrected, isStored bool) (Resolution, bool) {
	switch {
	case outcome == Dead:
		return "", false
	case corrected:
		return Corrected, true
	case outcome == Stale && !isStored:
		return Superseded, true // if it were Replayed, verify would expect it instead of the event that won
	}
	return Replayed, true
}

package ports

import (
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// IntegrityObserver is an Observer that also hears when a copy may be wrong.
type IntegrityObserver interface {
	// Lost reports offsets that retention removed before they were stored.
	Lost(stream string, offsets int64)
	// Anomaly reports cases of an anomaly.
	Anomaly(stream string, anomaly event.Anomaly, cases int)
	// Verified reports the result of a stream's own periodic audit. It holds until
	// the next report.
	Verified(stream string, drift int64, at time.Time)
}

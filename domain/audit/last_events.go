package audit

import "github.com/pin-chessboard/pinsync/domain/event"

// LastEvents finds each record's last event, for a rebuild that trusts the order of
// the log rather than versions.
type LastEvents struct{ events map[Key]lastEvent }

type lastEvent struct {
	snapshot  Fingerprint
	partition int32
	unixMilli int64
}

// NewLastEvents returns a LastEvents that has seen none.
func NewLastEvents() *LastEvents { return &LastEvents{events: map[Key]lastEvent{}} }

// See takes the events of each partition in order. If a record has moved between
// partitions, Kafka's timestamps decide.
func (l *LastEvents) See(snapshot Fingerprint, origin event.Origin) {
	last, known := l.events[snapshot.Key]
	if !known || last.partition == origin.Partition || last.unixMilli <= origin.UnixMilli {
		l.events[snapshot.Key] = lastEvent{snapshot, origin.Partition, origin.UnixMilli}
	}
}

// Overrules reports whether snapshot must be set aside for its record's last one to count.
func (l *LastEvents) Overrules(snapshot Fingerprint) bool {
	last, known := l.events[snapshot.Key]
	return known && snapshot != last.snapshot && snapshot.compare(last.snapshot) >= 0
}

package audit

import "github.com/pin-chessboard/pinsync/domain/event"

// LastEvents finds the last event of each record of a shard, for an operator who trusts the order
// of the log rather than versions.
type LastEvents struct {
	shard    *Shard
	capacity int
	events   map[Key]lastEvent
}

type lastEvent struct {
	version   int64
	digest    uint64
	partition int32
	offset    int64
	unixMilli int64
}

// NewLastEvents returns a LastEvents that has seen none. It narrows the shard to keep capacity records.
func NewLastEvents(shard *Shard, capacity int) *LastEvents {
	return &LastEvents{shard: shard, capacity: capacity, events: map[Key]lastEvent{}}
}

// counts leaves out the dead letters, but not an event that was overruled: that can be taken back.
func (l *LastEvents) counts(e Event) bool {
	e.Decision.Overruled = false
	return e.Offered() && l.shard.Has(e.Snapshot.Key)
}

// See takes the events of each partition in order.
func (l *LastEvents) See(e Event) {
	for len(l.events) > l.capacity {
		l.shard.narrow()
		trim(l.events, l.shard)
	}
	last, known := l.events[e.Snapshot.Key]
	if l.counts(e) && (!known || e.follows(event.Origin{Partition: last.partition, Offset: last.offset, UnixMilli: last.unixMilli})) {
		l.events[e.Snapshot.Key] = lastEvent{
			version: e.Snapshot.Version, digest: e.Snapshot.Digest,
			partition: e.Origin.Partition, offset: e.Origin.Offset, unixMilli: e.Origin.UnixMilli,
		}
	}
}

// Overrules reports whether e must be set aside for its record's last event to count. An event
// that has no bearing on that stays as it is.
func (l *LastEvents) Overrules(e Event) bool {
	last, known := l.events[e.Snapshot.Key]
	switch {
	case !known, !l.counts(e), e.Snapshot.Version < last.version:
		return e.Decision.Overruled
	default:
		return e.Snapshot.Version > last.version || e.Snapshot.Digest != last.digest
	}
}

// HighestVersions settles outranked records for an operator who trusts their versions. It holds
// the highest version so far of each.
type HighestVersions map[Key]int64

// Settle adds a record.
func (h HighestVersions) Settle(key Key) { h[key] = -anyVersion }

// Overrules takes the events in order, and reports whether e must be set aside.
func (h HighestVersions) Overrules(e Event) bool {
	highest, settled := h[e.Snapshot.Key]
	if !settled || !e.Offered() {
		return e.Decision.Overruled
	}
	h[e.Snapshot.Key] = max(highest, e.Snapshot.Version)
	return e.Snapshot.Version < highest
}

package dimension

import (
	"cmp"
	"time"
)

// Rule says which of an entity's events wins. Most tables keep the row with the latest time, so
// the rule also says with which time the winner is stored. The consumer, a replay, an audit and
// a repair all ask it.
type Rule struct {
	// Tick is the precision of the table's time.
	Tick time.Duration
	// ByVersion says that the table keeps the highest version instead, whatever the times.
	ByVersion bool
	// Scattered says that an entity's rows may lie in several partitions, or under several sorting
	// keys. Those never merge, and nothing tells which was inserted last.
	Scattered bool
}

// Rule returns that of the schema's table.
func (s *Schema) Rule() Rule {
	return Rule{Tick: s.Time.Tick(), ByVersion: s.ByVersion, Scattered: s.Scattered}
}

// Compare orders an entity's rows as the table does. Of equal ones it keeps the one inserted last.
func (r Rule) Compare(a, b Stamp) int {
	if r.ByVersion {
		return cmp.Compare(a.SourceVersion, b.SourceVersion)
	}
	return a.Compare(b)
}

// Succeed reports whether an event that follows the row's on the topic replaces the row, and
// with which time. ownTime is false if the event has only Kafka's timestamp.
func (r Rule) Succeed(row, offered Stamp, ownTime bool) (at time.Time, wins bool) {
	at = offered.UpsertedAt
	isLater := at.After(row.UpsertedAt)
	switch {
	case r.ByVersion:
		return at, offered.SourceVersion >= row.SourceVersion
	case offered.SourceVersion < row.SourceVersion:
		return at, isLater && ownTime
	case offered.SourceVersion == row.SourceVersion:
		return at, !at.Before(row.UpsertedAt)
	case isLater:
		return at, true
	default:
		return row.UpsertedAt.Add(r.Tick), true
	}
}

// Repair returns the time with which the right event replaces a row. It reports false if that
// would lower the version, unless mayLower is set and the table goes by time.
//
// A repair passes the row's time only where it must, since it could then draw level with an event
// that the consumer stores meanwhile.
func (r Rule) Repair(row Stamp, right Offer, mayLower bool) (at time.Time, ok bool) {
	lowers := right.SourceVersion < row.SourceVersion
	mustPass := lowers || r.Scattered && right.SourceVersion == row.SourceVersion && !right.Recent
	switch {
	case lowers && (!mayLower || r.ByVersion):
		return time.Time{}, false
	case right.UpsertedAt.After(row.UpsertedAt):
		return right.UpsertedAt, true
	case mustPass:
		return row.UpsertedAt.Add(r.Tick), true
	case r.ByVersion:
		return right.UpsertedAt, true
	default:
		return row.UpsertedAt, true
	}
}

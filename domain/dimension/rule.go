package dimension

import "time"

// Rule says which of an entity's events wins. A table keeps the row with the latest time, so
// the rule also says with which time the winner is stored. The consumer, a replay, an audit and
// a repair all ask it.
type Rule struct {
	// Tick is the precision of the table's time.
	Tick time.Duration
}

// Rule returns that of the schema's table.
func (s *Schema) Rule() Rule { return Rule{Tick: s.Time.Tick()} }

// Succeed reports whether an event that follows the row's on the topic replaces the row, and
// with which time. ownTime is false if the event has only Kafka's timestamp.
func (r Rule) Succeed(row, offered Stamp, ownTime bool) (at time.Time, wins bool) {
	at = offered.UpsertedAt
	isLater := at.After(row.UpsertedAt)
	switch {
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

// Repair returns the time with which the right event replaces a damaged row. It reports false if
// that would lower the version, unless mayLower is set.
//
// Of equal times the row inserted last wins. So a repair need not pass the row's time, and then
// cannot draw level with an event that the consumer stores meanwhile.
func (r Rule) Repair(row, right Stamp, mayLower bool) (at time.Time, ok bool) {
	lowers := right.SourceVersion < row.SourceVersion
	switch {
	case lowers && !mayLower:
		return time.Time{}, false
	case right.UpsertedAt.After(row.UpsertedAt):
		return right.UpsertedAt, true
	case lowers:
		return row.UpsertedAt.Add(r.Tick), true
	default:
		return row.UpsertedAt, true
	}
}

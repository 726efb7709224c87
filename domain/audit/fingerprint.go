// Package audit holds the rules by which a copy is compared with its topics, and when.
package audit

import (
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Key identifies a row within its stream.
type Key [16]byte

// Fingerprint stands for a snapshot. It is small and holds no pointer, so that
// many are cheap to keep.
type Fingerprint struct {
	Key     Key
	Version int64
	Digest  uint64
	// Time is a dimension's, in Unix nanoseconds. It is no part of Digest, and 0 in the replica.
	Time int64
	// Omitted are the columns that the event leaves to the store's defaults.
	Omitted dimension.ColumnSet
}

// SameContent reports whether two snapshots of a record differ in their time at most.
func (f Fingerprint) SameContent(other Fingerprint) bool {
	return f.Version == other.Version && f.Digest == other.Digest
}

func (f Fingerprint) stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: time.Unix(0, f.Time), SourceVersion: f.Version}
}

// Rule is the consumer's.
type Rule struct {
	// succeed reports whether an event replaces the row before it, and with which Time.
	succeed func(row, offered Fingerprint, ownTime bool) (at int64, wins bool)
	// keepsHighest says that no write can lower a row's version.
	keepsHighest bool
}

// ReplicaRule returns the Rule of the replica.
func ReplicaRule() Rule {
	return Rule{succeed: func(row, offered Fingerprint, _ bool) (int64, bool) {
		return 0, handbook.Newer.Admits(row.Version, offered.Version)
	}}
}

// DimensionRule returns the Rule of a dimension.
func DimensionRule(rule dimension.Rule) Rule {
	return Rule{keepsHighest: rule.ByVersion, succeed: func(row, offered Fingerprint, ownTime bool) (int64, bool) {
		at, wins := rule.Succeed(row.stamp(), offered.stamp(), ownTime)
		return at.UnixNano(), wins
	}}
}

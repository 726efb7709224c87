package handbook

import (
	"math"
	"time"
)

const (
	tick           = 100 * time.Nanosecond
	ticksPerSecond = int64(time.Second / tick)
	// epochSeconds is the distance from .NET's epoch, 1 January of year 1, to Unix's.
	epochSeconds = 62_135_596_800
)

// VersionAt returns the version of a region last changed at t: its .NET ticks.
// They keep the producer's 100 ns over its whole range, which neither Unix
// nanoseconds nor PostgreSQL's microseconds do.
func VersionAt(t time.Time) int64 {
	return (t.Unix()+epochSeconds)*ticksPerSecond + int64(t.Nanosecond())/int64(tick)
}

// LastEventAt returns the time that a region's version stands for.
func (r Record) LastEventAt() time.Time {
	return time.Unix(r.Version/ticksPerSecond-epochSeconds, r.Version%ticksPerSecond*int64(tick)).UTC()
}

// Guard decides whether a snapshot may replace the stored one.
type Guard uint8

const (
	// Newer is the version guard, HR-2: only a higher version replaces.
	Newer Guard = iota
	// NotOlder lets a repair overwrite a damaged row of the same version.
	NotOlder
	// Unguarded lets a repair lower a version.
	Unguarded
)

// NoCeiling is above every version.
const NoCeiling = math.MaxInt64

// ceiling returns the highest stored version that offered replaces. It reports false if there is none.
func (g Guard) ceiling(offered int64) (int64, bool) {
	switch g {
	case Unguarded:
		return NoCeiling, true
	case NotOlder:
		return offered, true
	default:
		return offered - 1, offered > math.MinInt64
	}
}

// Admits reports whether a snapshot of the offered version may replace the stored one.
func (g Guard) Admits(stored, offered int64) bool {
	ceiling, ok := g.ceiling(offered)
	return ok && stored <= ceiling
}

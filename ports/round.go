package ports

import (
	"context"
	"time"
)

type roundKey struct{}

// WithRound marks ctx as that of a round of checks, which all streams make at the same moment. A
// store may answer a read under it with what it has read for any stream since began, so that many
// idle streams cost little more than one. Nothing is written under it.
func WithRound(ctx context.Context, began time.Time) context.Context {
	return context.WithValue(ctx, roundKey{}, began)
}

// RoundOf returns the time as of which reads under ctx are answered: when its round began, or else now.
func RoundOf(ctx context.Context) (began time.Time, isRound bool) {
	began, isRound = ctx.Value(roundKey{}).(time.Time)
	if !isRound {
		return time.Now(), false
	}
	return began, true
}

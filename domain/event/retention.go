package event

import (
	"fmt"
	"time"
)

// KeepForever tells an operator how to get the zero Retention.
const KeepForever = "set cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1"

// Retention is when a topic's settings let the broker remove a record. The zero value is never.
type Retention struct {
	// Compacted says that a record goes once a later one has its key.
	Compacted bool
	// Age and Bytes limit a partition, unless they are 0.
	Age   time.Duration
	Bytes int64
}

// Removal says how the topic removes records, as in "is compacted", or is "" if it keeps them all.
func (r Retention) Removal() string {
	switch {
	case r.Compacted:
		return "is compacted"
	case r.Age > 0:
		return fmt.Sprintf("expires records after %s", r.Age)
	case r.Bytes > 0:
		return fmt.Sprintf("expires records past %d bytes", r.Bytes)
	}
	return ""
}

// Package event holds what all streams share: messages and their metadata,
// positions in a topic, defects, dead letters and outgoing events.
package event

import (
	"slices"
	"time"
)

// MaxValueBytes is the largest value that is decoded. A larger one is a defect.
const MaxValueBytes = 1 << 20

// Message is one Kafka record. A nil Value is a tombstone; an empty one is not.
type Message struct {
	Topic     string
	Partition int32
	Offset    int64
	Timestamp time.Time
	Key       []byte
	Value     []byte
	Headers   []Header
}

// Header is one Kafka header. Names may repeat; the last one counts.
type Header struct {
	Name  string
	Value []byte
}

// Names of the headers that carry an event's metadata.
const (
	HeaderMessageID       = "MessageId"
	HeaderOccurredAt      = "OccurredAt"
	HeaderCreatedAt       = "CreatedAt"
	HeaderContractVersion = "ContractVersion"
	HeaderTraceParent     = "traceparent"
	HeaderTraceState      = "tracestate"
	HeaderCorrelationID   = "CorrelationId"
	HeaderAggregateID     = "AggregateId"
	HeaderAggregateType   = "AggregateType"
	HeaderVersion         = "Version"
)

// Header returns the value of the named header, or nil. Letter case, '-' and
// '_' in names are ignored.
func (m Message) Header(name string) []byte {
	for i := len(m.Headers) - 1; i >= 0; i-- {
		if SameHeader(m.Headers[i].Name, name) {
			return m.Headers[i].Value
		}
	}
	return nil
}

// Clone returns a copy that shares no memory with m. It keeps nil apart from empty, since only a
// nil value is a tombstone.
func (m Message) Clone() Message {
	m.Key = slices.Clone(m.Key)
	m.Value = slices.Clone(m.Value)
	m.Headers = slices.Clone(m.Headers)
	for i, h := range m.Headers {
		m.Headers[i].Value = slices.Clone(h.Value)
	}
	return m
}

// Size is the number of bytes in the key, the value and the headers.
func (m Message) Size() int {
	size := len(m.Key) + len(m.Value)
	for _, h := range m.Headers {
		size += len(h.Name) + len(h.Value)
	}
	return size
}

// SameHeader reports whether two names are of one header.
func SameHeader(a, b string) bool {
	if a == b {
		return true
	}
	for {
		a, b = skipSeparators(a), skipSeparators(b)
		if a == "" || b == "" {
			return a == b
		}
		if lower(a[0]) != lower(b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func skipSeparators(s string) string {
	for s != "" && (s[0] == '-' || s[0] == '_') {
		s = s[1:]
	}
	return s
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

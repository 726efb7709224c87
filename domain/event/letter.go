package event

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	headerReason    = "x-dlq-reason"
	headerCode      = "x-dlq-error-code"
	headerTopic     = "x-source-topic"
	headerPartition = "x-original-partition"
	headerOffset    = "x-original-offset"
	headerTimestamp = "x-original-timestamp"
	headerTruncated = "x-dlq-truncated"
	headerLetter    = "x-dlq-letter"

	// unknownPartition is the source's partition in a letter that does not name one.
	unknownPartition = -1

	maxReasonBytes = 1 << 10
)

// Origin identifies a record of a source topic. The timestamp tells apart two
// records that had one offset, before and after the topic was created again.
type Origin struct {
	Topic     string
	Partition int32
	Offset    int64
	UnixMilli int64
}

// Origin identifies m.
func (m Message) Origin() Origin {
	return Origin{Topic: m.Topic, Partition: m.Partition, Offset: m.Offset, UnixMilli: m.Timestamp.UnixMilli()}
}

// String returns "topic:partition:offset".
func (o Origin) String() string { return fmt.Sprintf("%s:%d:%d", o.Topic, o.Partition, o.Offset) }

// ParseOrigin is the inverse of Origin.String, which has no timestamp.
func ParseOrigin(text string) (Origin, bool) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 || parts[0] == "" {
		return Origin{}, false
	}
	partition, partitionErr := strconv.ParseUint(parts[1], 10, 31)
	offset, offsetErr := strconv.ParseUint(parts[2], 10, 63)
	return Origin{Topic: parts[0], Partition: int32(partition), Offset: int64(offset)}, partitionErr == nil && offsetErr == nil
}

// Letter is a dead letter: a source record that could not be applied, and the reason.
type Letter struct {
	Source Message
	Defect Defect
	// Truncated says that Source was cut to fit the dead-letter topic.
	Truncated bool
	// Place identifies the letter's own record in the dead-letter topic. It is set only if the
	// letter names no source partition, like those of the platform's other consumers.
	// Source.Partition is then -1.
	Place Origin
}

// ID identifies the letter: by its source or, failing that, by its own Place.
func (l Letter) ID() Origin { return cmp.Or(l.Place, l.Source.Origin()) }

// Message returns the letter as a record for the given topic.
func (l Letter) Message(topic string) Message {
	reason := l.Defect.Reason[:min(len(l.Defect.Reason), maxReasonBytes)]
	headers := append(withoutLetterHeaders(l.Source.Headers),
		Header{headerReason, []byte(strings.ToValidUTF8(reason, ""))},
		Header{headerCode, []byte(l.Defect.Code)},
		Header{headerTopic, []byte(l.Source.Topic)},
		Header{headerPartition, strconv.AppendInt(nil, int64(l.Source.Partition), 10)},
		Header{headerOffset, strconv.AppendInt(nil, l.Source.Offset, 10)},
		Header{headerTimestamp, formatTimestamp(l.Source.Timestamp)},
	)
	if l.Truncated {
		headers = append(headers, Header{headerTruncated, []byte("true")})
	}
	if l.Place != (Origin{}) {
		headers = append(headers, Header{headerLetter, []byte(l.Place.String())})
	}
	return Message{Topic: topic, Key: l.Source.Key, Value: l.Source.Value, Headers: headers}
}

// ParseLetter is the inverse of Letter.Message. If the headers of m name no
// source record, it reports false and m stands as its own source.
func ParseLetter(m Message) (Letter, bool) {
	letter := Letter{
		Source:    m,
		Defect:    Defect{Code: Code(m.Header(headerCode)), Reason: string(m.Header(headerReason))},
		Truncated: m.Header(headerTruncated) != nil,
	}
	letter.Source.Headers = withoutLetterHeaders(m.Headers)

	topic := string(m.Header(headerTopic))
	partition, partitionErr := strconv.ParseInt(string(m.Header(headerPartition)), 10, 32)
	if len(m.Header(headerPartition)) == 0 {
		partition, partitionErr = unknownPartition, nil
	}
	offset, offsetErr := strconv.ParseInt(string(m.Header(headerOffset)), 10, 64)
	if topic == "" || CheckText(headerTopic, &topic) != nil || partitionErr != nil || offsetErr != nil {
		return letter, false
	}
	letter.Source.Topic = topic
	letter.Source.Partition = int32(partition)
	letter.Source.Offset = offset
	if partition == unknownPartition {
		letter.Place = m.Origin()
		if place, copied := ParseOrigin(string(m.Header(headerLetter))); copied {
			place.UnixMilli = letter.Place.UnixMilli
			letter.Place = place
		}
	}
	timestamp := string(m.Header(headerTimestamp))
	if at, err := time.Parse(time.RFC3339Nano, timestamp); err == nil {
		letter.Source.Timestamp = at
	} else if millis, err := strconv.ParseInt(timestamp, 10, 64); err == nil {
		letter.Source.Timestamp = time.UnixMilli(millis).UTC()
	}
	return letter, true
}

// formatTimestamp uses RFC 3339, or Unix milliseconds past the year 9999. A producer that
// sends microseconds instead of milliseconds has such timestamps.
func formatTimestamp(t time.Time) []byte {
	if text, err := t.UTC().MarshalText(); err == nil {
		return text
	}
	return strconv.AppendInt(nil, t.UnixMilli(), 10)
}

// Cut returns a smaller, marked letter, or false if nothing is left to cut. It
// halves the largest of value, key and headers, so the small parts stay whole.
func (l Letter) Cut() (Letter, bool) {
	m := &l.Source
	headerBytes := m.Size() - len(m.Key) - len(m.Value)
	switch largest := max(len(m.Value), len(m.Key), headerBytes); {
	case largest == 0 && len(m.Headers) == 0:
		return l, false
	case largest == headerBytes:
		m.Headers = slices.Clone(m.Headers)
		slices.SortStableFunc(m.Headers, func(a, b Header) int {
			return len(a.Name) + len(a.Value) - len(b.Name) - len(b.Value)
		})
		m.Headers = m.Headers[:len(m.Headers)/2]
	case largest == len(m.Value):
		m.Value = m.Value[:largest/2]
	default:
		m.Key = m.Key[:largest/2]
	}
	l.Truncated = true
	return l, true
}

func withoutLetterHeaders(headers []Header) []Header {
	ours := []string{headerReason, headerCode, headerTopic, headerPartition, headerOffset, headerTimestamp, headerTruncated, headerLetter}
	return slices.DeleteFunc(slices.Clone(headers), func(h Header) bool {
		return slices.ContainsFunc(ours, func(name string) bool { return SameHeader(h.Name, name) })
	})
}

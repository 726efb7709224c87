package event_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func letter() event.Letter {
	return event.Letter{
		Source: event.Message{
			Topic: "cities", Partition: 3, Offset: 1 << 40,
			Timestamp: time.Date(2025, 3, 1, 13, 0, 0, 123e6, time.FixedZone("", 3*3600)),
			Key:       []byte("7"), Value: []byte("\xff{"), Headers: headers("MessageId", "m"),
		},
		Defect: event.Defect{Code: event.CodeMalformed, Reason: "the value is not UTF-8"},
	}
}

func TestALetterKeepsItsSourceAndSaysWhyAndWhence(t *testing.T) {
	equal(t, "record", letter().Message("dlq"), event.Message{
		Topic: "dlq", Key: []byte("7"), Value: []byte("\xff{"),
		Headers: headers(
			"MessageId", "m",
			"x-dlq-reason", "the value is not UTF-8",
			"x-dlq-error-code", "MALFORMED_VALUE",
			"x-source-topic", "cities",
			"x-original-partition", "3",
			"x-original-offset", "1099511627776",
			"x-original-timestamp", "2025-03-01T10:00:00.123Z",
		),
	})
}

func TestParseLetterUndoesMessage(t *testing.T) {
	for _, truncated := range []bool{false, true} {
		want := letter()
		want.Truncated = truncated
		got, ok := event.ParseLetter(want.Message("dlq"))
		equal(t, "ok", ok, true)
		equal(t, "letter", got, want)
		equal(t, "origin", got.Source.Origin(), event.Origin{Topic: "cities", Partition: 3, Offset: 1 << 40, UnixMilli: 1_740_823_200_123})
		equal(t, "name", got.Source.Origin().String(), "cities:3:1099511627776")
	}
}

func TestALetterKeepsATimestampPastTheYear9999(t *testing.T) {
	want := letter()
	want.Source.Timestamp = time.UnixMilli(want.Source.Timestamp.UnixMicro())
	got, _ := event.ParseLetter(want.Message("dlq"))
	equal(t, "origin", got.Source.Origin(), want.Source.Origin())
}

func TestALetterDropsTheHeadersOfAnEarlierOne(t *testing.T) {
	again := letter()
	again.Source.Headers = headers("X_DLQ_Reason", "old", "MessageId", "m", "x-dlq-truncated", "true")
	equal(t, "record", again.Message("dlq"), letter().Message("dlq"))
	equal(t, "the source's headers", again.Source.Headers, headers("X_DLQ_Reason", "old", "MessageId", "m", "x-dlq-truncated", "true"))
}

func TestALongReasonIsCutBetweenCharacters(t *testing.T) {
	l := letter()
	l.Defect.Reason = "a" + strings.Repeat("я", 1000)
	equal(t, "reason", string(l.Message("dlq").Header("x-dlq-reason")), "a"+strings.Repeat("я", 511))
}

func TestALetterThatNamesNoSourceIsItsOwn(t *testing.T) {
	for _, spoiled := range [][]event.Header{
		headers("x-source-topic", ""),
		headers("x-source-topic", "a\x00"),
		headers("x-original-partition", "2147483648"),
		headers("x-original-offset", "soon"),
	} {
		m := letter().Message("dlq")
		m.Offset, m.Headers = 9, append(m.Headers, spoiled...)
		got, ok := event.ParseLetter(m)
		equal(t, spoiled[0].Name, ok, false)
		equal(t, "origin", got.Source.Origin(), m.Origin())
		equal(t, "defect", got.Defect, letter().Defect)
	}
}

func TestCutHalvesTheLargestPartAlone(t *testing.T) {
	big := strings.Repeat("x", 1000)
	for name, c := range map[string]struct {
		grow, cut func(*event.Message)
	}{
		"value": {func(m *event.Message) { m.Value = []byte(big) }, func(m *event.Message) { m.Value = []byte(big[:500]) }},
		"key":   {func(m *event.Message) { m.Key = []byte(big) }, func(m *event.Message) { m.Key = []byte(big[:500]) }},
		"headers": {
			func(m *event.Message) { m.Headers = headers("Big", big, "MessageId", "m") },
			func(m *event.Message) { m.Headers = headers("MessageId", "m") },
		},
	} {
		l, untouched, want := letter(), letter(), letter()
		c.grow(&l.Source)
		c.grow(&untouched.Source)
		c.cut(&want.Source)
		want.Truncated = true
		got, _ := l.Cut()
		equal(t, name, got, want)
		equal(t, name+" of the original", l, untouched)
	}
}

func TestCuttingEndsSoonWithAnEmptyLetter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() []byte { return bytes.Repeat([]byte("x"), random.IntN(1<<random.IntN(13))) }
	for range 500 {
		l := letter()
		l.Source.Key, l.Source.Value, l.Source.Headers = some(), some(), nil
		for range random.IntN(16) {
			l.Source.Headers = append(l.Source.Headers, event.Header{Name: string(some()), Value: some()})
		}
		const most = 12 + 12 + 4 // the bits in the three lengths
		for cuts := 1; ; cuts++ {
			next, ok := l.Cut()
			if !ok {
				break
			}
			if cuts > most || !next.Truncated || next.Source.Size() > l.Source.Size() {
				t.Fatalf("cut %d went from %d to %d bytes, marked: %t", cuts, l.Source.Size(), next.Source.Size(), next.Truncated)
			}
			l = next
		}
		equal(t, "what is left", l.Source.Size()+len(l.Source.Headers), 0)
		equal(t, "origin", l.Source.Origin(), letter().Source.Origin())
	}
}

// Package advice says how a sample of events fits a format, and which settings would read
// more of it. It only advises: nothing that it finds is ever used to decode.
package advice

import (
	"maps"
	"reflect"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Inspection says how a topic's events fit a codec.
type Inspection struct {
	// UnseenFields and UnseenMetadata were looked for, and no event had them.
	UnseenFields, UnseenMetadata []string
	// IgnoredFields, as paths within the value, and IgnoredHeaders were sent and not read.
	IgnoredFields, IgnoredHeaders []string
	// TimeSources counts the events by where their time came from, such as
	// "header CreatedAt", "$.sentTime" or "the Kafka timestamp".
	TimeSources map[string]int

	// Format is the codec's own, with the changes that a wrapper or a similar name calls for.
	// It is nil if there are none.
	Format *decode.Format
	// Fields should be added to the codec's Mapping.
	Fields map[string]string
	// NeedsEnums says that a text field came as a number. Only its producer knows the names
	// to put in the Mapping's Enums.
	NeedsEnums bool
}

// Inspect surveys messages. subject is what they are about, such as "city", and readMetadata
// reads their metadata as the stream does.
func Inspect(r *decode.Reader, subject string, messages []event.Message, readMetadata func(*decode.Message)) Inspection {
	messages = slices.DeleteFunc(slices.Clone(messages), func(m event.Message) bool {
		return m.Value == nil || len(m.Value) > event.MaxValueBytes
	})
	if len(messages) == 0 {
		return Inspection{}
	}
	s := newSurvey(r, messages, readMetadata)
	inspection := Inspection{
		UnseenFields: s.unseenFields(), UnseenMetadata: s.unseenItems(),
		IgnoredFields: s.ignoredFields(), IgnoredHeaders: slices.Sorted(maps.Keys(s.headers)),
		TimeSources: s.timeSources, NeedsEnums: s.needsEnums,
	}

	// One setting may show the need for the next, so they are tried in turn.
	better := s.suggestFraming().suggestPayload().suggestFields(subject).suggestMetadata().suggestTimeLayout()
	if !reflect.DeepEqual(better.Format, r.Format) {
		inspection.Format = &better.Format
	}
	for _, name := range r.Wanted {
		suggested := better.PathOf(name)
		if suggested == nil || r.PathOf(name) != nil {
			continue
		}
		if inspection.Fields == nil {
			inspection.Fields = map[string]string{}
		}
		inspection.Fields[name] = suggested.String()
	}
	return inspection
}

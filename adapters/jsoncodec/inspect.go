package jsoncodec

import (
	"maps"
	"reflect"
	"slices"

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

	// Format is the codec's own, with what a wrapper or a near name makes plain should
	// change. It is nil if nothing should.
	Format *Format
	// Fields should be added to the codec's Mapping.
	Fields map[string]string
}

func inspect(r *reader, subject string, messages []event.Message, readMetadata func(*reading)) Inspection {
	messages = slices.DeleteFunc(slices.Clone(messages), func(m event.Message) bool {
		return m.Value == nil || len(m.Value) > event.MaxValueBytes
	})
	if len(messages) == 0 {
		return Inspection{}
	}
	s := newSurvey(r, messages, readMetadata)
	inspection := Inspection{
		UnseenFields: s.unseenFields(), IgnoredFields: s.ignoredFields(), IgnoredHeaders: slices.Sorted(maps.Keys(s.headers)),
		TimeSources: s.timeSources,
	}
	for item, name := range itemNames {
		if !s.seenItems[item] {
			inspection.UnseenMetadata = append(inspection.UnseenMetadata, name)
		}
	}

	// One setting may show the need for the next, so they are tried in turn.
	better := s.suggestFraming().suggestPayload().suggestFields(subject).suggestMetadata().suggestTimeLayout()
	if !reflect.DeepEqual(better.Format, r.Format) {
		inspection.Format = &better.Format
	}
	for name, p := range better.fields {
		if r.fields[name] == nil {
			if inspection.Fields == nil {
				inspection.Fields = map[string]string{}
			}
			inspection.Fields[name] = p.String()
		}
	}
	return inspection
}

package jsoncodec

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// lookalike tells an item of metadata under another name.
type lookalike struct {
	// names match a folded name, the likeliest first.
	names []*regexp.Regexp
	fits  func(x *extra) bool
}

var lookalikes = map[int]lookalike{
	itemMessageID:       {patterns(`(message|msg|event)id$`, `^.{0,2}id$`), identifiesEvents},
	itemCreatedAt:       {patterns(`(created|occurred)(at|on)?(utc)?$`, `sent(at|time)$`, `time(stamp)?$`), isInstant},
	itemContractVersion: {patterns(`contractversion$`), anyValue},
	itemCorrelationID:   {patterns(`corr(elation)?id$`), anyValue},
	itemTraceParent:     {patterns(`traceparent$`, `.`), isTraceParent},
	itemTraceState:      {patterns(`tracestate$`), anyValue},
}

func patterns(texts ...string) (all []*regexp.Regexp) {
	for _, text := range texts {
		all = append(all, regexp.MustCompile(text))
	}
	return all
}

// suggestMetadata maps each item that was never seen to a header, or a field around the
// event, whose name and values both suit it.
func (s *survey) suggestMetadata() *survey {
	candidates := maps.Clone(s.headers)
	maps.Copy(candidates, s.around)
	places := map[string]string{}
	for item, like := range lookalikes {
		place := s.items[item]
		if s.seenItems[item] || place.header != itemNames[item] || item == itemCreatedAt && s.seenItems[itemOccurredAt] {
			continue
		}
		if name, found := candidates.best(like.score); found {
			places[itemNames[item]] = name
		}
	}
	if len(places) == 0 {
		return s
	}
	format := s.Format
	maps.Copy(places, format.Metadata)
	format.Metadata = places
	return s.with(format, s.mapping)
}

// score prefers a likelier name, and then a shallower place.
func (l lookalike) score(name string, x *extra) int {
	if x.path != nil {
		name = x.path[len(x.path)-1]
	}
	rank := slices.IndexFunc(l.names, func(pattern *regexp.Regexp) bool { return pattern.MatchString(fold(name)) })
	if rank < 0 || !l.fits(x) {
		return 0
	}
	return (len(l.names)-rank)*(maxExtraDepth+1) - len(x.path)
}

func anyValue(*extra) bool { return true }

// identifiesEvents rules out a record's own id, which would make its updates duplicates.
// A few events may have been sent twice.
func identifiesEvents(x *extra) bool {
	return !x.repeatsEvent && 4*len(slices.Compact(slices.Sorted(slices.Values(x.values)))) >= 3*len(x.values)
}

// isInstant rules out a time with no zone, which only its producer can interpret.
func isInstant(x *extra) bool {
	inUTC, ok := defaultTimes.parse([]byte(x.values[0]))
	elsewhere, _ := timeParser{zone: time.FixedZone("", 3600)}.parse([]byte(x.values[0]))
	return ok && inUTC.Equal(elsewhere)
}

func isTraceParent(x *extra) bool { return event.Trace{Parent: x.values[0]}.ID() != "" }

package advice

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// lookalike recognizes an item of metadata that was sent under another name.
type lookalike struct {
	// names match a folded name, the likeliest first.
	names []*regexp.Regexp
	fits  func(x *extra) bool
}

var lookalikes = map[decode.Item]lookalike{
	decode.MessageID:       {patterns(`(message|msg|event)id$`, `^.{0,2}id$`), identifiesEvents},
	decode.CreatedAt:       {patterns(`(created|occurred)(at|on)?(utc)?$`, `sent(at|time)$`, `time(stamp)?$`), isInstant},
	decode.ContractVersion: {patterns(`contractversion$`), anyValue},
	decode.CorrelationID:   {patterns(`corr(elation)?id$`), anyValue},
	decode.TraceParent:     {patterns(`traceparent$`, `.`), isTraceParent},
	decode.TraceState:      {patterns(`tracestate$`), anyValue},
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
		hasTime := item == decode.CreatedAt && s.seenItems[decode.OccurredAt]
		if s.seenItems[item] || hasTime || !s.InDefaultPlace(item) {
			continue
		}
		if name, found := candidates.best(like.score); found {
			places[item.String()] = name
		}
	}
	if len(places) == 0 {
		return s
	}
	format := s.Format
	maps.Copy(places, format.Metadata)
	format.Metadata = places
	return s.with(format, s.Mapping)
}

// score prefers a likelier name, and then a shallower place.
func (l lookalike) score(name string, x *extra) int {
	if x.path != nil {
		name = x.path[len(x.path)-1]
	}
	rank := slices.IndexFunc(l.names, func(pattern *regexp.Regexp) bool { return pattern.MatchString(jsonpath.Fold(name)) })
	if rank < 0 || !l.fits(x) {
		return 0
	}
	likelihood := len(l.names) - rank
	return likelihood*(maxExtraDepth+1) - len(x.path)
}

func anyValue(*extra) bool { return true }

// identifiesEvents rules out a record's own id, which would make its updates duplicates.
// A few events may have been sent twice.
func identifiesEvents(x *extra) bool {
	const minDistinctShare = 0.75
	distinct := slices.Compact(slices.Sorted(slices.Values(x.values)))
	return !x.repeatsEvent && float64(len(distinct)) >= minDistinctShare*float64(len(x.values))
}

// isInstant rules out a time with no zone, which only its producer can interpret.
func isInstant(x *extra) bool {
	inUTC, ok := scalar.DefaultTimes.Parse([]byte(x.values[0]))
	elsewhere, _ := scalar.Times{Zone: time.FixedZone("", 3600)}.Parse([]byte(x.values[0]))
	return ok && inUTC.Equal(elsewhere)
}

func isTraceParent(x *extra) bool { return event.Trace{Parent: x.values[0]}.ID() != "" }

package jsoncodec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Format says how a producer wraps its events. The zero value is a bare JSON object
// with the metadata in headers.
//
// A path is $ and names joined by dots, such as $.message.id. Its names are matched
// as those of fields are.
type Format struct {
	Framing Framing
	// Payload is the path of the event within the value: an object, or a string that
	// holds one. $ is the value itself.
	Payload string
	// Metadata says where an item is: a path within the value, or a header's name. The
	// items are MessageId, CreatedAt, OccurredAt, ContractVersion, CorrelationId,
	// traceparent and tracestate. One that is not listed is in the header of its name.
	Metadata map[string]string
	// TimeLayout, in the notation of package time, is tried when no standard spelling fits.
	TimeLayout string
	// TimeZone is that of a time that names none; default UTC.
	TimeZone *time.Location
}

// Framing is what comes before the JSON of a value.
type Framing string

// SchemaRegistry is a zero byte and a 4-byte schema id. A value without them is read too.
const SchemaRegistry Framing = "schema-registry"

// Mapping says how a producer's event differs from the fields that are read of it.
type Mapping struct {
	// Fields gives the path within the event of each field that is not under its own name.
	Fields map[string]string
	// Enums gives the names of a text field's numbers.
	Enums map[string]map[int64]string
}

// SettingError says which part of a Format or a Mapping cannot work.
type SettingError struct {
	// Key is as in the config file, such as ["metadata", "MessageId"].
	Key    []string
	Reason string
}

func (e *SettingError) Error() string { return strings.Join(e.Key, ".") + ": " + e.Reason }

func badSetting(reason string, key ...string) error { return &SettingError{Key: key, Reason: reason} }

// The items of metadata.
const (
	itemMessageID = iota
	itemCreatedAt
	itemOccurredAt
	itemContractVersion
	itemCorrelationID
	itemTraceParent
	itemTraceState
	itemCount
)

var itemNames = [itemCount]string{
	event.HeaderMessageID, event.HeaderCreatedAt, event.HeaderOccurredAt, event.HeaderContractVersion,
	event.HeaderCorrelationID, event.HeaderTraceParent, event.HeaderTraceState,
}

// location is where an item of metadata is: at a path, or else in a header.
type location struct {
	path   path
	header string
}

func (l location) String() string {
	if l.path != nil {
		return l.path.String()
	}
	return "header " + l.header
}

// layout is a Format that has been checked.
type layout struct {
	Format
	payload path // nil if the Format gives none
	items   [itemCount]location
	times   timeParser
}

func (f Format) layout() (_ *layout, err error) {
	l := &layout{Format: f, times: timeParser{layout: f.TimeLayout, zone: cmp.Or(f.TimeZone, time.UTC)}}
	if f.Framing != "" && f.Framing != SchemaRegistry {
		return nil, badSetting(fmt.Sprintf("%q is not a framing; the only one is %s", f.Framing, SchemaRegistry), "framing")
	}
	if f.Payload != "" {
		if l.payload, err = parsePath(f.Payload); err != nil {
			return nil, badSetting(err.Error(), "payload")
		}
	}
	if err := checkTimeLayout(f.TimeLayout); err != nil {
		return nil, badSetting(err.Error(), "time_layout")
	}

	places, err := byKnownName(f.Metadata, itemNames[:], "metadata")
	if err != nil {
		return nil, err
	}
	for item, name := range itemNames {
		place, listed := places[name]
		switch {
		case !listed:
			l.items[item].header = name
		case strings.HasPrefix(place.value, "$"):
			l.items[item].path, err = parseFieldPath(place.value)
		case strings.TrimSpace(place.value) == "":
			err = errors.New("it needs a path or a header's name")
		default:
			l.items[item].header = place.value
		}
		if err != nil {
			return nil, badSetting(err.Error(), "metadata", place.key)
		}
	}
	return l, nil
}

type keyed[V any] struct {
	key   string
	value V
}

// byKnownName returns settings under the spelling that each has among known.
func byKnownName[V any](settings map[string]V, known []string, section string) (map[string]keyed[V], error) {
	found := map[string]keyed[V]{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		i := slices.IndexFunc(known, func(name string) bool { return fold(name) == fold(key) })
		if i < 0 {
			return nil, badSetting("it is not one of "+strings.Join(known, ", "), section, key)
		}
		if other, twice := found[known[i]]; twice {
			return nil, badSetting("it is the same as "+other.key, section, key)
		}
		found[known[i]] = keyed[V]{key, settings[key]}
	}
	return found, nil
}

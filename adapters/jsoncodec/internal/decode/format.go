package decode

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Format says how a producer wraps its events. jsoncodec.Format describes its fields.
type Format struct {
	Framing    Framing
	Payload    string
	Metadata   map[string]string
	TimeLayout string
	TimeZone   *time.Location
}

// Framing is what comes before the JSON of a value.
type Framing string

// SchemaRegistry is a zero byte and a 4-byte schema id.
const SchemaRegistry Framing = "schema-registry"

const framingBytes = 5

// Mapping says how a producer's event differs from the fields that are read of it.
// jsoncodec.Mapping describes its fields.
type Mapping struct {
	Fields map[string]string
	Enums  map[string]map[int64]string
}

// SettingError says which part of a Format or a Mapping cannot work.
type SettingError struct {
	Key    []string
	Reason string
}

func (e *SettingError) Error() string { return strings.Join(e.Key, ".") + ": " + e.Reason }

// BadSetting returns a *SettingError.
func BadSetting(reason string, key ...string) error { return &SettingError{Key: key, Reason: reason} }

// Item is an item of metadata.
type Item int

// The items, and how many there are.
const (
	MessageID Item = iota
	CreatedAt
	OccurredAt
	ContractVersion
	CorrelationID
	TraceParent
	TraceState
	ItemCount
)

var itemNames = [ItemCount]string{
	event.HeaderMessageID, event.HeaderCreatedAt, event.HeaderOccurredAt, event.HeaderContractVersion,
	event.HeaderCorrelationID, event.HeaderTraceParent, event.HeaderTraceState,
}

// String returns the item's key in a Format, which is also its default header.
func (i Item) String() string { return itemNames[i] }

// ItemNamed returns the item whose String is name.
func ItemNamed(name string) (Item, bool) {
	i := slices.Index(itemNames[:], name)
	return Item(i), i >= 0
}

// Place is where an item is: at a path, or else in a header.
type Place struct {
	Path   jsonpath.Path
	Header string
	// hash is that of Header.
	hash uint32
}

func headerPlace(name string) Place { return Place{Header: name, hash: jsonpath.Hash(name)} }

func parsePlace(text string) (Place, error) {
	switch {
	case strings.HasPrefix(text, "$"):
		p, err := jsonpath.ParseField(text)
		return Place{Path: p}, err
	case strings.TrimSpace(text) == "":
		return Place{}, errors.New("it needs a path or a header's name")
	}
	return headerPlace(text), nil
}

func (p Place) String() string {
	if p.Path != nil {
		return p.Path.String()
	}
	return "header " + p.Header
}

// Layout is a Format that has been checked and parsed.
type Layout struct {
	Format      Format
	PayloadPath jsonpath.Path // nil if the Format gives none
	Places      [ItemCount]Place
	Times       scalar.Times
}

// NewLayout checks a format. Its error is a *SettingError.
func NewLayout(f Format) (*Layout, error) {
	l := &Layout{Format: f, Times: scalar.Times{Layout: f.TimeLayout, Zone: cmp.Or(f.TimeZone, time.UTC)}}
	if f.Framing != "" && f.Framing != SchemaRegistry {
		return nil, BadSetting(fmt.Sprintf("%q is not a framing; the only one is %s", f.Framing, SchemaRegistry), "framing")
	}
	if f.Payload != "" {
		p, err := jsonpath.Parse(f.Payload)
		if err != nil {
			return nil, BadSetting(err.Error(), "payload")
		}
		l.PayloadPath = p
	}
	if err := scalar.CheckTimeLayout(f.TimeLayout); err != nil {
		return nil, BadSetting(err.Error(), "time_layout")
	}

	keys, err := matchKeys(f.Metadata, itemNames[:], "metadata")
	if err != nil {
		return nil, err
	}
	for item, name := range itemNames {
		key, listed := keys[name]
		if !listed {
			l.Places[item] = headerPlace(name)
			continue
		}
		l.Places[item], err = parsePlace(f.Metadata[key])
		if err != nil {
			return nil, BadSetting(err.Error(), "metadata", key)
		}
	}
	return l, nil
}

// InDefaultPlace reports whether an item is in the header of its name.
func (l *Layout) InDefaultPlace(item Item) bool { return l.Places[item].Header == item.String() }

// matchKeys returns, for each known name that settings has, the key that spells it there.
func matchKeys[V any](settings map[string]V, known []string, section string) (map[string]string, error) {
	keys := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		i := slices.IndexFunc(known, func(name string) bool { return jsonpath.Equal(name, key) })
		if i < 0 {
			return nil, BadSetting("it is not one of "+strings.Join(known, ", "), section, key)
		}
		if other, twice := keys[known[i]]; twice {
			return nil, BadSetting("it is the same as "+other, section, key)
		}
		keys[known[i]] = key
	}
	return keys, nil
}

package configfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

// Finding is how the events of one topic fit the file.
type Finding struct {
	jsoncodec.Inspection
	Section Key
	// Kind is that of a handbook's topic.
	Kind string
	// Sound says that the current file reads at least one of the events correctly.
	Sound bool
}

// Advice is the changes to the file that the findings call for.
type Advice struct {
	// Text is the whole file as it should be, or empty if nothing should change.
	Text string
	// Conflicts name the streams whose topics need different formats, which no file can give.
	Conflicts []string
}

// Advise merges the findings of the topics that have events. The shared format changes
// only if share is set and all that use it agree. Otherwise a stream gets its own.
func (f *File) Advise(findings []Finding, share bool) (Advice, error) {
	var advice Advice
	doc := f.Document

	sharers := slices.DeleteFunc(slices.Clone(findings), func(x Finding) bool { return f.ownFormat(x.Section) != nil })
	shared, conflicts := f.merge(sharers)
	share = share && len(conflicts) == 0
	if share && len(shared) > 0 {
		doc.Format = shared.appliedTo(doc.Format)
	}
	for _, ofStream := range byStream(findings) {
		section := ofStream[0].Section
		if share && f.ownFormat(section) == nil {
			continue
		}
		own, conflicts := f.merge(ofStream)
		if len(conflicts) > 0 {
			advice.Conflicts = append(advice.Conflicts,
				fmt.Sprintf("%s: its topics differ in %s, and a stream has one format", section, strings.Join(conflicts, ", ")))
		}
		if len(own) > 0 {
			doc.setFormat(section, own.appliedTo(f.formatOf(section)))
		}
	}
	for _, x := range findings {
		for name, path := range x.Fields {
			doc.setField(x.Section, x.Kind, name, path)
		}
	}

	if reflect.DeepEqual(doc, f.Document) {
		return advice, nil
	}
	text, err := doc.Marshal()
	advice.Text = text
	return advice, err
}

func byStream(findings []Finding) [][]Finding {
	var streams [][]Finding
	for _, x := range findings {
		i := slices.IndexFunc(streams, func(ofStream []Finding) bool { return ofStream[0].Section.Equal(x.Section) })
		if i < 0 {
			streams = append(streams, []Finding{x})
		} else {
			streams[i] = append(streams[i], x)
		}
	}
	return streams
}

func (d *Document) setFormat(section Key, format *Format) {
	name, ok := section.dimension()
	if !ok {
		d.Handbook.Format = format
		return
	}
	dimension := d.Dimensions[name]
	dimension.Format = format
	d.Dimensions = with(d.Dimensions, name, dimension)
}

func (d *Document) setField(section Key, kind, field, path string) {
	name, ok := section.dimension()
	if !ok {
		d.Handbook.Fields = with(d.Handbook.Fields, kind, with(d.Handbook.Fields[kind], field, path))
		return
	}
	dimension := d.Dimensions[name]
	dimension.Fields = with(dimension.Fields, field, path)
	d.Dimensions = with(d.Dimensions, name, dimension)
}

// with returns a copy of m that has the entry. The file and its aliases share m itself.
func with[V any](m map[string]V, key string, value V) map[string]V {
	changed := make(map[string]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

// changes are new values for a format, by keys such as metadata.MessageId.
type changes map[string]string

// appliedTo returns a changed copy of old, which may be nil.
func (c changes) appliedTo(old *Format) *Format {
	var format Format
	if old != nil {
		format = *old
	}
	for key, value := range c {
		switch key {
		case "framing":
			format.Framing = value
		case "payload":
			format.Payload = value
		case "time_layout":
			format.TimeLayout = value
		default:
			format.Metadata = with(format.Metadata, strings.TrimPrefix(key, "metadata."), value)
		}
	}
	return &format
}

// merge returns the changes that suit all of the findings, and the keys of those that do not.
func (f *File) merge(findings []Finding) (merged changes, conflicts []string) {
	merged = changes{}
	wanted := make([]changes, len(findings))
	for i, x := range findings {
		wanted[i] = x.changes(f.FormatOf(x.Section))
		maps.Copy(merged, wanted[i])
	}
	for _, key := range sortedKeys(merged) {
		for i, x := range findings {
			if value, changed := wanted[i][key]; changed && value != merged[key] || !changed && x.brokenBy(key, merged[key]) {
				conflicts = append(conflicts, key)
				delete(merged, key)
				break
			}
		}
	}
	if slices.Contains(conflicts, "payload") {
		return nil, []string{"payload"} // the other changes depend on where the payload is
	}
	return merged, conflicts
}

func (x Finding) changes(now jsoncodec.Format) changes {
	c := changes{}
	if x.Format == nil {
		return c
	}
	note := func(key, was, is string) {
		if is != was {
			c[key] = is
		}
	}
	note("framing", string(now.Framing), string(x.Format.Framing))
	note("payload", now.Payload, x.Format.Payload)
	note("time_layout", now.TimeLayout, x.Format.TimeLayout)
	for item, place := range x.Format.Metadata {
		note("metadata."+item, now.Metadata[item], place)
	}
	return c
}

// brokenBy reports whether a change that another topic needs would break this one. A
// framing, a time layout and the payload $ break nothing, since they read plain events too.
func (x Finding) brokenBy(key, value string) bool {
	if item, ok := strings.CutPrefix(key, "metadata."); ok {
		return !slices.Contains(x.UnseenMetadata, item)
	}
	return key == "payload" && x.Sound && value != "$"
}

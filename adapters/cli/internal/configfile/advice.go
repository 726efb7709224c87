package configfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

// Finding is how the events of one topic fit the file.
type Finding struct {
	jsoncodec.Inspection
	Section Section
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
func (f *File) Advise(findings []Finding, share bool) Advice {
	var advice Advice
	root := new(node)
	root.assign(f.root)

	sharers := slices.DeleteFunc(slices.Clone(findings), func(x Finding) bool { return f.hasOwnFormat(x.Section) })
	changes, conflicts := f.merge(sharers)
	if share = share && len(conflicts) == 0; share && len(changes) > 0 {
		changes.apply(root.make("format"))
	}
	for i, x := range findings {
		inStream := func(other Finding) bool { return slices.Equal(other.Section, x.Section) }
		if slices.IndexFunc(findings, inStream) < i || share && !f.hasOwnFormat(x.Section) {
			continue
		}
		changes, conflicts := f.merge(slices.DeleteFunc(slices.Clone(findings), func(other Finding) bool { return !inStream(other) }))
		if len(conflicts) > 0 {
			advice.Conflicts = append(advice.Conflicts,
				fmt.Sprintf("%s: its topics differ in %s, and a stream has one format", x.Section, strings.Join(conflicts, ", ")))
		}
		if len(changes) > 0 {
			own := root.make(x.Section...).make("format")
			own.assign(f.formatNode(x.Section))
			changes.apply(own)
		}
	}
	for _, x := range findings {
		for _, name := range slices.Sorted(maps.Keys(x.Fields)) {
			root.make(x.Section...).make("fields").make(strings.Fields(x.Kind)...).make(name).set(x.Fields[name])
		}
	}

	var before, after strings.Builder
	f.root.print(&before, "")
	if root.print(&after, ""); after.String() != before.String() {
		advice.Text = after.String()
	}
	return advice
}

func (f *File) hasOwnFormat(s Section) bool { return f.root.at(s...).at("format").given() }

// changes are new values for a format, by keys such as metadata.MessageId.
type changes map[string]string

func (c changes) apply(format *node) {
	// The outermost settings come first.
	keys := slices.Sorted(maps.Keys(c))
	for _, key := range slices.Concat([]string{"framing", "payload"}, keys) {
		if value, changed := c[key]; changed {
			format.make(strings.SplitN(key, ".", 2)...).set(value)
		}
	}
}

// merge returns the changes that suit all of the findings, and the keys of those that do not.
func (f *File) merge(findings []Finding) (merged changes, conflicts []string) {
	merged = changes{}
	wanted := make([]changes, len(findings))
	for i, x := range findings {
		wanted[i] = x.changes(f.FormatOf(x.Section))
		maps.Copy(merged, wanted[i])
	}
	for _, key := range slices.Sorted(maps.Keys(merged)) {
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

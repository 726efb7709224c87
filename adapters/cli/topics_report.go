package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// The text shows at most this many items of each list. The JSON shows all.
const (
	shownDefects = 3
	shownNames   = 12
)

type topicReport struct {
	Topic            string `json:"topic"`
	Use              string `json:"use"`
	State            string `json:"state"`
	Partitions       int    `json:"partitions"`
	Sampled          int    `json:"sampled"`
	Defects          int    `json:"defects"`
	UnknownContracts int    `json:"unknown_contracts"`
	FirstDefect      string `json:"first_defect,omitempty"`
	// Retention says how a dead-letter topic removes records, or why that is not known.
	Retention string `json:"retention,omitempty"`

	Stored         jsontext.Value `json:"stored,omitzero"`
	CommonDefects  []defectReport `json:"common_defects,omitempty"`
	UnseenFields   []string       `json:"unseen_fields,omitempty"`
	UnseenMetadata []string       `json:"unseen_metadata,omitempty"`
	IgnoredFields  []string       `json:"ignored_fields,omitempty"`
	IgnoredHeaders []string       `json:"ignored_headers,omitempty"`
	TimeSources    map[string]int `json:"time_sources,omitempty"`
	// Config and Conflicts are the advice for all topics together. Each topic that needs a change repeats them.
	Config    string   `json:"config,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`

	section     configfile.Key
	needsChange bool
	needsEnums  bool
}

type defectReport struct {
	Count  int    `json:"count"`
	Code   string `json:"code"`
	Reason string `json:"reason"`
	First  string `json:"first"`
}

func newTopicReport(section configfile.Key, s app.TopicSample, d part.Description) topicReport {
	r := topicReport{
		Topic: s.Topic, Use: "read", State: stateOf(s.Partitions), Partitions: s.Partitions,
		Sampled: s.Sampled, Defects: s.Defects, UnknownContracts: s.UnknownContracts, FirstDefect: s.FirstDefect,
		Stored: d.Stored, UnseenFields: d.UnseenFields, UnseenMetadata: d.UnseenMetadata,
		IgnoredFields: d.IgnoredFields, IgnoredHeaders: d.IgnoredHeaders, TimeSources: d.TimeSources,
		section: section, needsChange: d.Format != nil || len(d.Fields) > 0, needsEnums: d.NeedsEnums,
	}
	for _, c := range s.CommonDefects {
		r.CommonDefects = append(r.CommonDefects, defectReport{c.Count, string(c.Defect.Code), c.Defect.Reason, c.First.String()})
	}
	return r
}

// withRetention adds the answer to ports.Log.Retention to the report of a dead-letter topic.
func (r topicReport) withRetention(retention event.Retention, err error) (topicReport, error) {
	switch {
	case errors.Is(err, ports.ErrSettingsHidden):
		r.Retention = "its retention could not be checked, since " + ports.ErrSettingsHidden.Error()
	case err != nil:
		return r, err
	case retention.Removal() != "":
		r.State = topicLossy
		r.Retention = "it " + retention.Removal() + ", so unresolved dead letters can be lost; " + event.KeepForever
	}
	return r, nil
}

func (r topicReport) fails() bool {
	return r.State == topicMissing || r.State == topicLossy || r.Defects > 0
}

func topicsTable(t *table, program string, reports []topicReport) {
	t.row("TOPIC", "USE", "STATE", "PARTITIONS", "SAMPLED", "DEFECTS")
	var notes []string
	for _, r := range reports {
		t.row(r.Topic, r.Use, r.State, r.Partitions, r.Sampled, r.Defects)
		switch {
		case r.State == topicMissing && r.Use == "write":
			notes = append(notes, r.Topic+": create it with `"+program+" topics --create`")
		case r.State == topicMissing && !isWritten(reports, r.Topic):
			notes = append(notes, r.Topic+": its producer must create it")
		case r.Retention != "":
			notes = append(notes, r.Topic+": "+r.Retention)
		}
		if r.UnknownContracts > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d events have a ContractVersion other than 1", r.Topic, r.UnknownContracts))
		}
	}
	for _, r := range reports {
		if r.Sampled > 0 {
			r.details(t)
		}
	}
	paragraph(t, notes...)
}

func isWritten(reports []topicReport, topic string) bool {
	return slices.ContainsFunc(reports, func(r topicReport) bool { return r.Topic == topic && r.Use == "write" })
}

func (r topicReport) details(t *table) {
	item := func(label string, values ...string) {
		if more := len(values) - shownNames; more > 0 {
			values = append(values[:shownNames:shownNames], fmt.Sprintf("and %d more", more))
		}
		if text := strings.Join(values, ", "); text != "" {
			t.row("  "+label+":", fmt.Sprintf("%.600s", text))
		}
	}
	paragraph(t, r.Topic)
	item("stored as", string(r.Stored))
	for _, d := range r.CommonDefects[:min(len(r.CommonDefects), shownDefects)] {
		item("defect", fmt.Sprintf("%d like %s: %s", d.Count, d.First, d.Reason))
	}
	if r.needsEnums {
		item("to do", fmt.Sprintf("ask the producer what its numbers mean, and add `enums` under %s, with FIELD: {0: NAME, 1: NAME}", r.section))
	}
	sources := slices.SortedFunc(maps.Keys(r.TimeSources), func(a, b string) int {
		return cmp.Or(r.TimeSources[b]-r.TimeSources[a], cmp.Compare(a, b))
	})
	if len(sources) > 1 {
		for i, source := range sources {
			sources[i] = fmt.Sprintf("%s (%d)", source, r.TimeSources[source])
		}
	}
	item("time from", sources...)
	item("never seen", slices.Concat(r.UnseenFields, r.UnseenMetadata)...)
	item("ignored fields", r.IgnoredFields...)
	item("ignored headers", r.IgnoredHeaders...)
}

// adviceLines ends the output with a file, under a comment, so that both can be pasted.
func adviceLines(t *table, file *configfile.File, advice configfile.Advice) {
	paragraph(t, advice.Conflicts...)
	if advice.Text == "" {
		return
	}
	title := "# Save these lines as a file, name it in --config or PINSYNC_CONFIG, and check again."
	if file.Name != "" {
		title = "# Replace all of " + file.Name + " with these lines, which keep its settings, and check again."
	}
	paragraph(t, append([]string{title}, strings.Split(strings.TrimSuffix(advice.Text, "\n"), "\n")...)...)
}

// paragraph writes lines, if there are any, after an empty one.
func paragraph(t *table, lines ...string) {
	for i, line := range lines {
		if i == 0 {
			t.row()
		}
		t.row(line)
	}
}

package cli

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type explainCmd struct {
	Kind   string `arg:"" help:"${explainable}."`
	ID     string `arg:"" help:"A number, or a GUID for a project or a dimension."`
	Format format `embed:""`
}

func (c *explainCmd) Help() string {
	return "It reads the record's whole topic, and changes nothing. Exit 1 means that the id has neither a row nor an event."
}

func (c *explainCmd) Run(ctx context.Context, sys *system, con console) error {
	kinds := sys.explainableKinds()
	if err := sys.checkName(ctx, c.Kind, namesOf(kinds)); err != nil {
		return err
	}
	kind := kinds[indexOfKind(kinds, c.Kind)]
	if kind.Stream != ports.StreamHandbook {
		kind.Name = kind.Stream // It may have been given a prefix.
	}
	return streamArg{kind.Stream}.with(ctx, sys, func(st stream) error {
		x, err := withProgress(con, "reading", func(p app.Progress) (app.Explanation, error) { return st.Explain(ctx, kind.Name, c.ID, p) })
		if err != nil {
			return err
		}
		err = c.Format.print(con, newExplanationJSON(st.Name(), x), explained{sys.plan.Name, st.Name(), x}.print)
		if err == nil && x.Row == nil && len(x.Events) == 0 {
			return errFound
		}
		return err
	})
}

// explainableKinds are those of get, and also the projects of a host's own store, which get cannot read.
func (sys *system) explainableKinds() []part.Kind {
	if sys.plan.OwnProjects && indexOfKind(sys.plan.Kinds, app.ProjectKind) < 0 {
		return sys.kinds(part.Kind{Name: app.ProjectKind, Stream: ports.StreamHandbook})
	}
	return sys.kinds()
}

type explanationJSON struct {
	Stream      string            `json:"stream"`
	Record      string            `json:"record"`
	Row         *rowJSON          `json:"row"`
	Finding     audit.Finding     `json:"finding,omitempty"`
	Differences []differenceJSON  `json:"differences,omitempty"`
	Corrected   bool              `json:"corrected,omitzero"`
	Topic       string            `json:"topic,omitempty"`
	Events      []stepJSON        `json:"events"`
	Earlier     int64             `json:"earlier_events,omitzero"`
	Removed     int64             `json:"removed_offsets,omitzero"`
	Lost        int64             `json:"lost_offsets,omitzero"`
	Sources     []explanationJSON `json:"sources,omitempty"`
}

type rowJSON struct {
	Fields   map[string]jsontext.Value `json:"fields"`
	Version  jsontext.Value            `json:"version"`
	StoredAt string                    `json:"stored_at,omitempty"`
	Time     string                    `json:"time,omitempty"`
}

type stepJSON struct {
	Place     string            `json:"place"`
	Time      string            `json:"time"`
	Produced  string            `json:"produced"`
	Key       string            `json:"key"`
	MessageID string            `json:"message_id"`
	TraceID   string            `json:"trace_id,omitempty"`
	Version   jsontext.Value    `json:"version,omitzero"`
	Changes   []changeJSON      `json:"changes"`
	Fate      audit.Fate        `json:"fate"`
	InRow     bool              `json:"in_row,omitzero"`
	LostTo    jsontext.Value    `json:"lost_to,omitzero"`
	Letter    audit.LetterState `json:"letter,omitempty"`
	Code      event.Code        `json:"code,omitempty"`
	Reason    string            `json:"reason,omitempty"`
}

type changeJSON struct {
	Field string         `json:"field"`
	From  jsontext.Value `json:"from,omitzero"`
	To    jsontext.Value `json:"to,omitzero"`
}

func newExplanationJSON(stream string, x app.Explanation) explanationJSON {
	result := explanationJSON{
		Stream: stream, Record: x.Name, Finding: x.Finding, Differences: newDifferencesJSON(x.Differences), Corrected: x.Corrected,
		Topic: x.Topic, Earlier: x.Earlier, Removed: x.Removed, Lost: x.Lost,
	}
	if row := x.Row; row != nil {
		result.Row = &rowJSON{
			Fields: map[string]jsontext.Value{}, Version: valueJSON(row.Version), StoredAt: timeText(row.StoredAt), Time: timeText(row.Time),
		}
		for _, field := range row.Fields {
			result.Row.Fields[field.Name] = valueJSON(field.Value)
		}
	}
	for _, step := range x.Events {
		result.Events = append(result.Events, newStepJSON(step))
	}
	for _, source := range x.Sources {
		result.Sources = append(result.Sources, newExplanationJSON(stream, source))
	}
	return result
}

func newStepJSON(s audit.Step) stepJSON {
	step := stepJSON{
		Place: s.Origin.String(), Time: timeText(s.Time), Produced: timeText(time.UnixMilli(s.Origin.UnixMilli)),
		Key: s.Key, MessageID: s.MessageID, TraceID: s.TraceID, Version: valueJSON(s.Version),
		Fate: s.Fate, InRow: s.InRow, LostTo: valueJSON(s.LostTo), Letter: s.Letter,
	}
	for _, change := range s.Changes {
		step.Changes = append(step.Changes, changeJSON{change.Field, valueJSON(change.From), valueJSON(change.To)})
	}
	if s.Defect != nil {
		step.Code = s.Defect.Code
		step.Reason = s.Defect.Reason
	}
	return step
}

// timeText returns "" for the zero time. JSON's own form has none past the year 9999, where a
// producer that sends microseconds for milliseconds has its timestamps.
func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

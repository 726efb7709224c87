package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// ProjectKind is the kind by which the handbook explains a project.
const ProjectKind = "project"

// trailBytes bounds what an explanation keeps of a record's events: some 50,000 small ones.
const trailBytes = 32 << 20

// Explanation is a row, each of its events that the topic holds, and what became of them.
type Explanation = audit.Explanation

// Explain says why a row is as it is, by the reading and the rule of [Stream.Verify]. kind is
// "country", "region", "city", "currency" or "project" in the handbook, and a dimension's name
// in that. It changes nothing. An id that has neither a row nor an event is no error.
func (s *Stream[R]) Explain(ctx context.Context, kind, id string, progress Progress) (Explanation, error) {
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return Explanation{}, err
	}
	c := s.newComparison(pass.Source, verifying, RebuildOptions{Progress: progress})
	id = strings.TrimSpace(id)
	if kind == ProjectKind && !slices.Contains(s.names.Kinds(), kind) {
		return c.explainProject(ctx, id)
	}
	return c.explainRecord(ctx, kind, id)
}

func (c *comparison[R]) explainProject(ctx context.Context, text string) (Explanation, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return Explanation{}, fmt.Errorf("%q is not the id of a project", text)
	}
	explanation, places, err := c.handler.ExplainProject(ctx, id)
	if err != nil {
		return Explanation{}, err
	}
	for _, place := range places {
		of, err := c.explainRecord(ctx, place.Kind.String(), strconv.FormatInt(place.ID, 10))
		if err != nil {
			return Explanation{}, err
		}
		explanation.Sources = append(explanation.Sources, of)
	}
	return explanation, nil
}

func (c *comparison[R]) explainRecord(ctx context.Context, kind, id string) (Explanation, error) {
	i := slices.Index(c.names.Kinds(), kind)
	if i < 0 {
		return Explanation{}, fmt.Errorf("the %s stream has no kind %q, only %s", c.Name(), kind, strings.Join(c.names.Kinds(), ", "))
	}
	topic := c.names.Topics[i].Name
	key, isID := c.handler.ParseKey(&event.Message{Topic: topic, Key: []byte(id)})
	if !isID {
		return Explanation{}, fmt.Errorf("%q is not the id of a %s", id, kind)
	}
	q := &inquiry[R]{comparison: c, topic: topic, key: key}
	c.selects = q.concerns
	return q.run(ctx)
}

// inquiry is a comparison of one record, which keeps its events.
type inquiry[R any] struct {
	*comparison[R]
	topic string
	key   audit.Key

	events *snapshot[R]
	trail  *audit.Trail
}

// concerns also goes by the Kafka key, but only for an event that has no row to say whose it is.
func (q *inquiry[R]) concerns(e *source.Event[R]) bool {
	if e.Message.Topic != q.topic {
		return false
	}
	if e.Storable() {
		return q.handler.Key(&e.Row) == q.key
	}
	key, isID := q.handler.ParseKey(e.Message)
	return isID && key == q.key || e.Defect != nil && q.handler.Key(&e.Row) == q.key
}

func (q *inquiry[R]) run(ctx context.Context) (Explanation, error) {
	if err := q.readEvents(ctx); err != nil {
		return Explanation{}, err
	}
	explanation, err := q.compareRow(ctx)
	if err != nil {
		return Explanation{}, err
	}
	explanation.Name = q.handler.Describe(q.key)
	explanation.Topic = q.topic
	if err := q.noteRemoved(ctx, &explanation); err != nil {
		return Explanation{}, err
	}
	return explanation, q.noteLetters(ctx, explanation.Events)
}

// inTopic returns those of spans that are of the record's topic.
func (q *inquiry[R]) inTopic(spans []event.Span) []event.Span {
	return slices.DeleteFunc(slices.Clone(spans), func(span event.Span) bool { return span.Partition.Topic != q.topic })
}

func (q *inquiry[R]) readEvents(ctx context.Context) error {
	rule, err := q.handler.Rule(ctx)
	if err != nil {
		return err
	}
	q.events, err = q.takeSnapshot(ctx, func(event.Letter) {})
	if err != nil {
		return err
	}
	corrections, err := q.state.Entries(ctx, ledger.Correction)
	if err != nil {
		return err
	}
	q.trail = audit.NewTrail(rule, q.key, corrections, trailBytes)
	return q.events.read(ctx, q.inTopic(q.events.extent.Bounds), nil, q.meter, q.add)
}

func (q *inquiry[R]) add(e audited[R]) error {
	m, meta := e.decoded.Message, e.decoded.Meta
	step := audit.Step{
		Origin: e.Origin, Key: string(m.Key), MessageID: meta.MessageID, TraceID: meta.Trace.ID(),
		Time: cmp.Or(timeOf(e.Snapshot), meta.Time, m.Timestamp).UTC(), Defect: e.decoded.Defect,
	}
	if e.HasRow || q.handler.Version(&e.decoded.Row) != 0 {
		step.Version = q.handler.ShowVersion(&e.decoded.Row)
	}
	var fields []audit.Field
	if e.HasRow {
		fields = q.handler.Fields(e.row, e.Snapshot.Omitted)
	}
	q.trail.Add(e.Event, fields, step)
	return nil
}

// timeOf returns a dimension's time, or zero.
func timeOf(snapshot audit.Fingerprint) time.Time {
	if snapshot.Time == 0 {
		return time.Time{}
	}
	return time.Unix(0, snapshot.Time).UTC()
}

// compareRow reads the new events after the row, which may be of one of them.
func (q *inquiry[R]) compareRow(ctx context.Context) (Explanation, error) {
	row, storedAt, err := q.handler.Row(ctx, q.key)
	if err != nil {
		return Explanation{}, err
	}
	if err := q.recheckColumns(ctx); err != nil {
		return Explanation{}, err
	}
	if err := q.events.readFrom(ctx, q.events.ends(), q.add); err != nil {
		return Explanation{}, err
	}
	if row == nil {
		q.trail.Compare(nil)
		return q.trail.Explain(nil), nil
	}

	q.trail.Compare(q.storedRow(row))
	if err := q.recall(ctx); err != nil {
		return Explanation{}, err
	}
	explanation := q.trail.Explain(func(omitted dimension.ColumnSet) []audit.Field { return q.handler.Fields(row, omitted) })
	explanation.Row = &audit.StoredRow{
		Fields: q.handler.Fields(row, 0), Version: q.handler.ShowVersion(row), StoredAt: storedAt, Time: timeOf(q.handler.Fingerprint(row, 0)),
	}
	return explanation, nil
}

// recall tells a last event that lost from one that only repeats an earlier event.
func (q *inquiry[R]) recall(ctx context.Context) error {
	if !q.trail.IsSuspect() {
		return nil
	}
	return q.events.read(ctx, q.inTopic(q.events.extent.Bounds), nil, q.meter, func(e audited[R]) error {
		q.trail.Recall(e.Event)
		return nil
	})
}

// noteRemoved counts the offsets that may have held more of the record's events.
func (q *inquiry[R]) noteRemoved(ctx context.Context, explanation *Explanation) error {
	removed := q.inTopic(q.events.extent.Removed())
	losses, err := q.state.Losses(ctx, removed...)
	if err != nil {
		return err
	}
	for _, span := range removed {
		explanation.Removed += span.To - span.From
	}
	for _, span := range q.inTopic(losses.All()) {
		explanation.Lost += span.To - span.From
	}
	return nil
}

// noteLetters gives steps the reasons of their dead letters. An event does not show that the store refused it.
func (q *inquiry[R]) noteLetters(ctx context.Context, steps []audit.Step) error {
	lettered := map[event.Origin]*audit.Step{}
	for i, step := range steps {
		if step.Letter != "" && step.Letter != audit.LetterLacking {
			lettered[step.Origin] = &steps[i]
		}
	}
	if len(lettered) == 0 {
		return nil
	}
	return unlessNoTopic(q.letters.All(ctx, q.meter, func(letter event.Letter) error {
		if step, wanted := lettered[letter.ID()]; wanted {
			step.NoteLetter(letter.Defect)
		}
		return nil
	}))
}

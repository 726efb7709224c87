// Package oracle works out from the acknowledged events what the stores must hold, and compares.
// It shares no code with pinsync, so that one mistake cannot be made on both sides.
package oracle

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Witnesses is SQL to run on the migrated database before the load. Its triggers
// note, in each transaction, what later overwriting would hide.
//
//go:embed witnesses.sql
var Witnesses string

// DefectHeader marks the events that the load made faulty on purpose.
const DefectHeader = "x-test-defect"

// The default topics.
const (
	Countries        = "pin.handbook.countries.v1"
	Regions          = "pin.handbook.regions.v1"
	Cities           = "pin.handbook.cities.v1"
	Currencies       = "pin.handbook.currencies.v1"
	Developers       = "pin.chessboard.developer-upserted.v1"
	Projects         = "pin.chessboard.project-upserted.v1"
	HandbookLetters  = "pin.chessboard.handbook-sync-dlq.v1"
	DeveloperLetters = "pin.dev-stats.dim-developer-dlq.v1"
)

// Sources are the topics that are copied.
var Sources = []string{Countries, Regions, Cities, Currencies, Developers}

// StreamOf returns the stream that copies a source.
func StreamOf(topic string) string {
	if topic == Developers {
		return "developer"
	}
	return "handbook"
}

// Edit is a change to a project whose commit was acknowledged.
type Edit struct {
	ID      string
	Version int64
	Name    string
}

// Scene is the servers, and what was done to them.
type Scene struct {
	Brokers  []string
	Postgres *pgxpool.Pool
	// ClickHouse has for each replica what returns the result of a query as tab-separated text.
	ClickHouse []func(ctx context.Context, query string) (string, error)
	Record     *Record
	Edits      []Edit
	// Abandoned holds what PostgreSQL had witnessed each time that it was restored or failed over.
	Abandoned []Timeline
}

// Verdict is what was checked, and what was wrong.
type Verdict struct {
	Events, Defects, Rows    int
	ProjectVersions, Resends int
	// Differences counts the rows of each stream that are not the truth, excused or not.
	Differences map[string]int
	// Violations counts the breaches of each rule, and Examples has one of each.
	Violations map[string]int
	Examples   map[string]string
}

type judge struct {
	Scene
	Verdict
	events []event
	truths truths
	// names has the name that each record rightly has in its copy, by topic and key.
	names map[string]map[string]string
}

// Judge wants a scene with nothing left to consume or relay. It returns an error only
// if it could not read it.
func Judge(ctx context.Context, scene Scene) (Verdict, error) {
	events, err := scene.Record.all()
	j := newJudge(scene, events)
	for _, step := range []func(context.Context) error{j.checkCopies, j.checkLetters, j.checkProjects} {
		if err == nil {
			err = step(ctx)
		}
	}
	return j.Verdict, err
}

// JudgeStored checks only that the copies hold every event before stored, for a fault
// that is about to hide what they lack. No event may be on its way to the broker.
func JudgeStored(ctx context.Context, scene Scene, stored Offsets) (Verdict, error) {
	tables, err := scene.readCopies(ctx)
	if err != nil {
		return Verdict{}, err
	}
	return judgeUpTo(scene, stored, tables)
}

func judgeUpTo(scene Scene, stored Offsets, tables []table) (Verdict, error) {
	events, err := scene.Record.all()
	for i := range events {
		if e := &events[i]; !e.removed && e.offset >= stored[e.Partition] {
			e.excused = true
		}
	}
	j := newJudge(scene, events)
	for _, t := range tables {
		j.compare(t.rule, t.topic, t.rows)
	}
	return j.Verdict, err
}

func newJudge(scene Scene, events []event) *judge {
	return &judge{
		Scene: scene, events: events, truths: truthsOf(events), names: map[string]map[string]string{},
		Verdict: Verdict{Events: len(events), Differences: map[string]int{}, Violations: map[string]int{}, Examples: map[string]string{}},
	}
}

func (v *Verdict) violated(rule, format string, args ...any) {
	if v.Violations[rule]++; v.Violations[rule] == 1 {
		v.Examples[rule] = fmt.Sprintf(format, args...)
	}
}

// read gives each record of a topic to each, in order within its partition.
func (j *judge) read(ctx context.Context, topic string, each func(*kgo.Record) error) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(j.Brokers...), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	if err = errors.Join(err, ends.Error()); err != nil {
		return err
	}
	var left int64
	ends.Each(func(end kadm.ListedOffset) { left += end.Offset })
	for left > 0 && err == nil {
		fetches := client.PollFetches(ctx)
		err = fetches.Err()
		fetches.EachRecord(func(r *kgo.Record) { err, left = errors.Join(err, each(r)), left-1 })
	}
	return err
}

// Header returns the value of a header, or "".
func Header(r *kgo.Record, name string) string {
	for _, h := range r.Headers {
		if h.Key == name {
			return string(h.Value)
		}
	}
	return ""
}

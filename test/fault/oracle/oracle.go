// Package oracle works out from the topics what the stores must hold, and compares.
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

// The default topics. The sources must not be compacted.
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

// Edit is a change to a project whose commit was acknowledged.
type Edit struct {
	ID      string
	Version int64
	Name    string
}

// Scene is the servers after a run, with nothing left to consume or relay.
type Scene struct {
	Brokers  []string
	Postgres *pgxpool.Pool
	// ClickHouse returns the result of a query as tab-separated text.
	ClickHouse func(ctx context.Context, query string) (string, error)
	Edits      []Edit
}

// Verdict is what was checked, and what was wrong.
type Verdict struct {
	Events, Defects, Rows    int
	ProjectVersions, Resends int
	// Violations counts the breaches of each rule, and Examples has one of each.
	Violations map[string]int
	Examples   map[string]string
}

type judge struct {
	Scene
	Verdict
	// latest is the winning snapshot of each record, by topic and key.
	latest  map[string]map[string]snapshot
	defects map[string]bool
}

// Judge returns an error only if it could not read the scene.
func Judge(ctx context.Context, scene Scene) (Verdict, error) {
	j := &judge{
		Scene: scene, Verdict: Verdict{Violations: map[string]int{}, Examples: map[string]string{}},
		latest: map[string]map[string]snapshot{}, defects: map[string]bool{},
	}
	for _, step := range []func(context.Context) error{j.readSources, j.checkCopies, j.checkLetters, j.checkProjects} {
		if err := step(ctx); err != nil {
			return j.Verdict, err
		}
	}
	return j.Verdict, nil
}

func (j *judge) violated(rule, format string, args ...any) {
	if j.Violations[rule]++; j.Violations[rule] == 1 {
		j.Examples[rule] = fmt.Sprintf(format, args...)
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

func header(r *kgo.Record, name string) string {
	for _, h := range r.Headers {
		if h.Key == name {
			return string(h.Value)
		}
	}
	return ""
}

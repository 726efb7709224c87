package app

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// recordsPerReading is how many records an audit keeps in memory. They fit a map of 2^19 slots,
// with room for the slots that narrowing a shard leaves behind.
const recordsPerReading = 340_000

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report = audit.Report

// Progress is told how many offsets and rows a long command has read, out of a total
// that may grow. It may be nil.
type Progress func(done, total int64)

// Verify reads the topics from their start and compares them with the copy. It changes nothing,
// and a stream that is running causes no false drift. Its memory is bounded: it reads the topics
// once more for every 300,000 records or so.
func (s *Stream[R]) Verify(ctx context.Context, progress Progress) (Report, error) {
	return s.VerifyWith(ctx, VerifyOptions{Progress: progress})
}

// VerifyOptions say how much [Stream.VerifyWith] reports.
type VerifyOptions struct {
	// Examples is how many cases of each finding it names; default 20. With audit.AllExamples, its
	// memory grows with the findings.
	Examples int
	Progress Progress
}

// VerifyWith is Verify with options.
func (s *Stream[R]) VerifyWith(ctx context.Context, opts VerifyOptions) (Report, error) {
	if opts.Examples < 0 {
		return Report{}, fmt.Errorf("VerifyOptions.Examples is %d, and must not be negative", opts.Examples)
	}
	pass, err := s.gate.Check(ctx)
	if err != nil {
		return Report{}, err
	}
	c := s.newComparison(pass.Source, verifying, RebuildOptions{Progress: opts.Progress})
	c.report.Examples = opts.Examples
	if err := c.run(ctx); err != nil {
		return Report{}, err
	}
	// An audit leaves the outbox to its gauge, since a stored verdict would outlast the wait.
	if err := s.verifyOutbox(ctx, &c.report); err != nil {
		return Report{}, err
	}
	return c.report, nil
}

// mode says who compares a copy with its topics, and so what may be written.
type mode uint8

const (
	// verifying writes nothing.
	verifying mode = iota
	// auditing is Run's. It may repair what has one right answer.
	auditing
	// rebuilding is an operator's. It also stores the events that are not consumed yet, and decides
	// what an audit may not.
	rebuilding
)

// comparison judges every row against the events of its topics, a shard of the records at a time.
// Verify, Rebuild and Run's audit are all this, and Explain uses its reading.
type comparison[R any] struct {
	*Stream[R]
	source source.Source[R]
	mode   mode
	opts   RebuildOptions
	meter  *source.Meter
	// only limits it to some records, unless it is nil.
	only map[audit.Key]bool
	// selects limits a reading to some events, unless it is nil.
	selects func(*source.Event[R]) bool
	// dryChanges are the events that a dry run would have overruled, or reinstated.
	dryChanges letters.Set
	// keyed says that every event so far has its record's id for a Kafka key. Later readings then
	// decode only their own shard.
	keyed bool

	report Report
	// mended counts the findings that are repaired.
	mended map[audit.Finding]int64
	// lackedNames are those that projects lack. The name of a row that may be wrong is taken out.
	lackedNames audit.Names
	losses      []event.Span
	// entities counts those that the copy has, or that its topics can bring.
	entities int64
}

func (s *Stream[R]) newComparison(src source.Source[R], mode mode, opts RebuildOptions) *comparison[R] {
	return &comparison[R]{
		Stream: s, source: src, mode: mode, opts: opts, meter: &source.Meter{Tell: opts.Progress},
		keyed: true, mended: map[audit.Finding]int64{},
	}
}

func (c *comparison[R]) covers(key audit.Key) bool { return c.only == nil || c.only[key] }

func (c *comparison[R]) repairs() bool {
	return c.mode == rebuilding || c.mode == auditing && c.settings.repair
}

func (c *comparison[R]) scope() audit.Scope {
	if c.mode == rebuilding {
		return audit.AllEvents
	}
	return audit.ConsumedEvents
}

func (c *comparison[R]) run(ctx context.Context) error {
	if c.only != nil {
		return c.compareRows(ctx)
	}
	// The census and the projects' names come first, so that the rows are checked after them.
	history, census, err := c.readCensus(ctx)
	if err != nil {
		return err
	}
	if err := c.compareProjects(ctx); err != nil {
		return err
	}
	if err := c.compareRows(ctx); err != nil {
		return err
	}
	if vanished := history.Vanish(census, c.entities); vanished > 0 {
		c.report.NoteCases(audit.Vanished, vanished, func() string {
			return fmt.Sprintf("the copy had %d entities, and now has or can get %d", max(history.Had, census), c.entities)
		})
	}
	if err := c.handler.AuditReferences(ctx, &c.report); err != nil {
		return err
	}
	return c.repairProjects(ctx)
}

// compareProjects leaves the projects of a copy that first catches up to the end of that.
func (c *comparison[R]) compareProjects(ctx context.Context) error {
	catchingUp, err := c.catchingUp(ctx)
	if err != nil || catchingUp && c.mode != rebuilding {
		return err
	}
	c.lackedNames, err = c.handler.AuditProjects(ctx, &c.report)
	return err
}

func (c *comparison[R]) compareRows(ctx context.Context) error {
	rule, err := c.handler.Rule(ctx)
	if err != nil {
		return err
	}
	shard := audit.FirstShard(rand.Uint64)
	expected := audit.NewExpectation(rule, c.scope(), shard, c.recordsPerReading)
	for first := true; first || shard.Next(); first = false {
		r := &reading[R]{comparison: c, shard: shard, expected: expected, first: first, findings: &c.report}
		if err := r.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readCensus returns what the store remembers of how many entities it had.
func (s *Stream[R]) readCensus(ctx context.Context) (audit.History, int64, error) {
	// A fall is noted in the history before the census forgets the higher number.
	entries, err := s.state.Entries(ctx, ledger.Census)
	if err != nil {
		return audit.History{}, 0, err
	}
	records, err := s.state.Store.Definitions(ctx)
	return records.Of(s.section()).Audits, ledger.Entities(entries), err
}

// recheckColumns is recheck, and fails too if events and rows may have been read by different columns.
func (c *comparison[R]) recheckColumns(ctx context.Context) error {
	if err := c.recheck(ctx); err != nil {
		return err
	}
	_, columns, err := c.handler.Decoder(ctx)
	if err == nil && columns != c.source.Columns {
		return fmt.Errorf("%w during the comparison, which must begin again", ports.ErrColumnsChanged)
	}
	return err
}

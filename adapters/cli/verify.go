package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// shownExamples is how many of each finding a table has by default.
const shownExamples = 5

type verifyCmd struct {
	Streams  streamsArg `embed:""`
	Strict   bool       `help:"Exit 1 unless the copy is complete: also for an unresolved dead letter, a record that is blocked, ahead or vanished, and lost or overdue events."`
	Examples *int       `placeholder:"N" help:"Name so many cases of each finding, or 0 for all; by default 5, and 20 in JSON."`
	Format   format     `embed:""`
}

func (c *verifyCmd) Help() string {
	return "It changes nothing and is safe while run runs. For several streams, the exit code is the worst of theirs."
}

func (c *verifyCmd) Run(ctx context.Context, sys *system, con console) error {
	if c.Examples != nil && *c.Examples < 0 {
		return fmt.Errorf("--examples is %d: give a number above 0, or 0 for all", *c.Examples)
	}
	if c.Streams.Stream == "" {
		return c.verifyAll(ctx, sys, con)
	}
	return streamArg(c.Streams).with(ctx, sys, func(st stream) error {
		v, err := c.verify(ctx, st, con)
		if err != nil {
			return err
		}
		result := newAuditJSON(v.stream, v.report)
		if err := c.Format.print(con, result, v.printReport); err != nil {
			return err
		}
		return c.judge(result)
	})
}

type auditsJSON struct {
	Streams []auditJSON `json:"streams"`
	// Errors and LeftOut say why a stream is not among them.
	Errors  map[string]string `json:"errors,omitempty"`
	LeftOut map[string]string `json:"left_out,omitempty"`
}

// verifyAll prints each stream's table as soon as it has it.
func (c *verifyCmd) verifyAll(ctx context.Context, sys *system, con console) error {
	var all auditsJSON
	covered, err := sys.eachStream(ctx, func(st stream) error {
		v, err := c.verify(ctx, st, con)
		if err != nil {
			return err
		}
		all.Streams = append(all.Streams, newAuditJSON(v.stream, v.report))
		if c.Format.JSON {
			return nil
		}
		t := newTable(con.out)
		v.printReport(t)
		t.row("")
		return t.Flush()
	})
	if err != nil {
		return err
	}
	all.Errors = covered.reasons
	all.LeftOut = covered.leftOut
	covered.warn(con)
	return cmp.Or(c.Format.print(con, all, all.summary), covered.err, c.judge(all.Streams...))
}

func (c *verifyCmd) verify(ctx context.Context, st stream, con console) (verdict, error) {
	report, err := withProgress(con, "verifying "+st.Name(), func(p app.Progress) (app.Report, error) {
		return st.VerifyWith(ctx, app.VerifyOptions{Examples: c.examples(), Progress: p})
	})
	return verdict{con.program, st.Name(), report}, err
}

func (c *verifyCmd) examples() int {
	switch {
	case c.Examples != nil:
		return cmp.Or(*c.Examples, audit.AllExamples)
	case c.Format.JSON:
		return audit.MaxExamples
	default:
		return shownExamples
	}
}

func (c *verifyCmd) judge(results ...auditJSON) error {
	if slices.ContainsFunc(results, func(r auditJSON) bool { return r.Drift > 0 || c.Strict && !r.Complete }) {
		return errFound
	}
	return nil
}

// summary is the last line, which names each stream once.
func (a auditsJSON) summary(t *table) {
	var complete, incomplete, sentences []string
	for _, result := range a.Streams {
		if result.Complete {
			complete = append(complete, result.Stream)
		} else {
			incomplete = append(incomplete, result.Stream)
		}
	}
	say := func(what string, streams []string) {
		if len(streams) > 0 {
			sentences = append(sentences, what+": "+strings.Join(streams, ", ")+".")
		}
	}
	say("Complete", complete)
	say("NOT complete", incomplete)
	say("Could NOT be verified", slices.Sorted(maps.Keys(a.Errors)))
	say("Left out", slices.Sorted(maps.Keys(a.LeftOut)))
	t.row(strings.Join(sentences, " "))
}

type auditJSON struct {
	Stream            string                        `json:"stream"`
	Events            int64                         `json:"events"`
	Rows              int64                         `json:"rows"`
	Projects          int64                         `json:"projects"`
	Drift             int64                         `json:"drift"`
	Complete          bool                          `json:"complete"`
	UnresolvedLetters int64                         `json:"unresolved_letters"`
	Trimmed           bool                          `json:"trimmed"`
	UncheckedRows     int64                         `json:"unchecked_rows"`
	Findings          map[audit.Finding]findingJSON `json:"findings"`
	Differences       []rowDifferenceJSON           `json:"differences,omitempty"`
}

type rowDifferenceJSON struct {
	Record string           `json:"record"`
	Event  string           `json:"event,omitempty"`
	Fields []differenceJSON `json:"fields"`
}

type findingJSON struct {
	Count    int64    `json:"count"`
	Examples []string `json:"examples"`
}

func newAuditJSON(stream string, r app.Report) auditJSON {
	result := auditJSON{
		Stream: stream, Events: r.Events, Rows: r.Rows, Projects: r.Projects, Drift: r.Drift(), Complete: r.Complete(),
		UnresolvedLetters: r.UnresolvedLetters, Trimmed: r.Trimmed, UncheckedRows: uncheckedRows(r),
		Findings: map[audit.Finding]findingJSON{},
	}
	for _, finding := range audit.Findings() {
		result.Findings[finding] = findingJSON(r.Findings[finding])
	}
	for _, d := range r.Differences {
		difference := rowDifferenceJSON{Record: d.Row, Fields: newDifferencesJSON(d.Changes)}
		if d.Event != (event.Origin{}) {
			difference.Event = d.Event.String()
		}
		result.Differences = append(result.Differences, difference)
	}
	return result
}

// printReport prints the findings and then the verdict.
func (v verdict) printReport(t *table) {
	v.printFindings(t, audit.AllExamples)
	v.print(t)
}

// printFindings shows so many examples of each, at most.
func (v verdict) printFindings(t *table, shown int) {
	r := v.report
	t.line("%s: read %d events, %d rows and %d projects.", v.stream, r.Events, r.Rows, r.Projects)
	if len(r.Findings) > 0 {
		t.row("FINDING", "DRIFT", "COUNT", "EXAMPLES")
	}
	for _, finding := range audit.Findings() {
		found := r.Findings[finding]
		for i, example := range found.Examples[:min(len(found.Examples), shown)] {
			if finding == audit.Different && i < len(r.Differences) {
				example = differencesText(r.Differences[i])
			}
			switch {
			case i > 0:
				t.row("", "", "", example)
			case finding.Drift():
				t.row(finding, "yes", found.Count, example)
			default:
				t.row(finding, "no", found.Count, example)
			}
		}
	}
}

func differencesText(d audit.Difference) string {
	if len(d.Changes) == 0 { // Retention may have removed the event since it was first read.
		return d.Row
	}
	texts := make([]string, len(d.Changes))
	for i, change := range d.Changes {
		texts[i] = differenceText(change)
	}
	return d.Row + ": " + strings.Join(texts, "; ")
}

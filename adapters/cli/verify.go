package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

type verifyCmd struct {
	Stream streamArg `embed:""`
	Strict bool      `help:"Exit 1 unless the copy is complete: also for an unresolved dead letter, a row that is ahead, and lost or overdue events."`
	Format format    `embed:""`
}

func (c *verifyCmd) Help() string { return "It changes nothing and is safe while run runs." }

func (c *verifyCmd) Run(ctx context.Context, sys *system, con console) error {
	return c.Stream.with(ctx, sys, func(st stream) error {
		report, err := withProgress(con, "verifying", func(p app.Progress) (app.Report, error) { return st.Verify(ctx, p) })
		if err != nil {
			return err
		}
		result := newAuditJSON(st.Name(), report)
		err = c.Format.print(con, result, func(t *table) {
			result.table(t)
			verdict{sys.plan.Name, st.Name(), report}.print(t)
		})
		if err == nil && (result.Drift > 0 || c.Strict && !result.Complete) {
			return errFound
		}
		return err
	})
}

type auditJSON struct {
	Stream            string                        `json:"stream"`
	Events            int64                         `json:"events"`
	Rows              int64                         `json:"rows"`
	Projects          int64                         `json:"projects"`
	Drift             int64                         `json:"drift"`
	Complete          bool                          `json:"complete"`
	UnresolvedLetters int64                         `json:"unresolved_letters"`
	Findings          map[audit.Finding]findingJSON `json:"findings"`
}

type findingJSON struct {
	Count    int64    `json:"count"`
	Examples []string `json:"examples"`
}

func newAuditJSON(stream string, r app.Report) auditJSON {
	result := auditJSON{
		Stream: stream, Events: r.Events, Rows: r.Rows, Projects: r.Projects, Drift: r.Drift(), Complete: r.Complete(),
		UnresolvedLetters: r.UnresolvedLetters, Findings: map[audit.Finding]findingJSON{},
	}
	for _, finding := range audit.Findings() {
		result.Findings[finding] = findingJSON(r.Findings[finding])
	}
	return result
}

func (a auditJSON) table(t *table) {
	const shown = 5
	t.line("%s: read %d events, %d rows and %d projects.", a.Stream, a.Events, a.Rows, a.Projects)
	header := true
	for _, finding := range audit.Findings() {
		found := a.Findings[finding]
		for i, example := range found.Examples[:min(len(found.Examples), shown)] {
			if header {
				t.row("FINDING", "DRIFT", "COUNT", "EXAMPLES")
				header = false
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

// verdict says whether a copy is complete and, if it is not, what to do.
type verdict struct {
	program, stream string
	report          app.Report
}

// cause is one reason why a copy is not complete.
type cause struct {
	count      int64
	noun, what string // as in "row" and "wrong or missing"
	command    string
	advice     string // %s stands for the command
}

func (c cause) String() string { return counted(c.count, c.noun) + " " + c.what }

func (v verdict) count(finding audit.Finding) int64 { return v.report.Findings[finding].Count }

// command returns a command on the stream, ready to be pasted.
func (v verdict) command(name string, flags ...string) string {
	return "`" + strings.Join(append([]string{v.program, name, v.stream}, flags...), " ") + "`"
}

func (v verdict) causes() []cause {
	rebuild, trustLog := v.command("rebuild"), v.command("rebuild", "--trust-log")
	return slices.DeleteFunc([]cause{
		{
			v.report.Drift() - v.count(audit.Outranked), "row", "wrong or missing", rebuild,
			"Run %s to repair the drift.",
		},
		{
			v.count(audit.Outranked), "row", "outranked", rebuild,
			"Run %s to store the highest version. If the producer restarted or poisoned its versions, run " + trustLog + " instead.",
		},
		{
			v.report.UnresolvedLetters, "dead letter", "unresolved", v.command("dlq list"),
			"See why with %s, then use " + v.command("dlq replay") + " or " + v.command("dlq discard") + ".",
		},
		{
			v.count(audit.LetterMissing), "defect", "without a dead letter", rebuild,
			"Run %s to write what the dead-letter topic lacks.",
		},
		{
			v.count(audit.Ahead), "row", "ahead of the topic", trustLog,
			"If the topic is right, run %s, first with --dry-run; --key limits it to one record.",
		},
		{
			v.count(audit.Lost), "event", "lost to retention", v.command("rebuild", "--accept-loss"),
			"Have the producer send its records again, then run %s.",
		},
		{
			v.count(audit.Overdue), "event", "overdue", "`" + v.program + " status`",
			"The stream is stopped, slow or behind an open transaction: see %s.",
		},
	}, func(c cause) bool { return c.count == 0 })
}

// print explains each cause, and ends with a line that sums up the verdict.
func (v verdict) print(t *table) {
	if resolved := v.count(audit.DeadLettered); resolved > 0 && v.report.UnresolvedLetters == 0 {
		t.line("Settled: %s discarded, corrected or superseded as a dead letter.", counted(resolved, "event"))
	}
	if overruled := v.count(audit.Overruled); overruled > 0 {
		t.line("Settled: %s overruled by --trust-log.", counted(overruled, "event"))
	}
	var onTheWay string
	if pending := v.count(audit.Pending) - v.count(audit.Overdue); pending > 0 {
		onTheWay = fmt.Sprintf(" Still on the way: %s.", counted(pending, "event"))
	}
	if v.report.Complete() {
		t.row("No drift. The copy is complete." + onTheWay)
		return
	}

	var summary []string
	for _, c := range v.causes() {
		t.line("%s. %s", c, fmt.Sprintf(c.advice, c.command))
		summary = append(summary, fmt.Sprintf("%s (%s)", c, c.command))
	}
	t.line("The copy is NOT complete: %s.%s", strings.Join(summary, "; "), onTheWay)
}

// counted returns "1 row" or "2 rows".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

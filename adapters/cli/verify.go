package cli

import (
	"context"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

type verifyCmd struct {
	Stream streamArg `embed:""`
	Strict bool      `help:"Exit 1 unless the copy is complete: also for an unresolved dead letter, a record that is blocked, ahead or vanished, and lost or overdue events."`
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
	Trimmed           bool                          `json:"trimmed"`
	UncheckedRows     int64                         `json:"unchecked_rows"`
	Findings          map[audit.Finding]findingJSON `json:"findings"`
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

package cli

import (
	"context"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

type rebuildCmd struct {
	Stream     streamArg `embed:""`
	TrustLog   bool      `help:"Take each record's last event as the truth, also where that lowers a version. This holds for good."`
	Key        string    `placeholder:"KEY" help:"Only the records with this Kafka key or id, or this name from verify, such as 'city 7'."`
	AcceptLoss bool      `help:"Stop reporting the events that are lost and the rows that have vanished so far."`
	DryRun     bool      `help:"Report what would happen and change nothing."`
	Format     format    `embed:""`
}

func (c *rebuildCmd) Help() string {
	return "It writes only what is wrong, lowers a version only with --trust-log, and is safe while run runs. Exit 1 means that the store refused a repair."
}

type rebuildJSON struct {
	auditJSON
	DryRun            bool        `json:"dry_run"`
	RepairedRows      int64       `json:"repaired_rows"`
	RefreshedProjects int64       `json:"refreshed_projects"`
	Unrepaired        findingJSON `json:"unrepaired"`
}

func (c *rebuildCmd) Run(ctx context.Context, sys *system, con console) error {
	opts := app.RebuildOptions{Key: c.Key, TrustLog: c.TrustLog, AcceptLoss: c.AcceptLoss, DryRun: c.DryRun}
	return c.Stream.with(ctx, sys, func(st stream) error {
		r, err := withProgress(con, "rebuilding", func(p app.Progress) (app.Report, error) {
			opts.Progress = p
			return st.RebuildWith(ctx, opts)
		})
		if err != nil {
			return err
		}
		result := rebuildJSON{newAuditJSON(st.Name(), r), c.DryRun, r.RepairedRows, r.RefreshedProjects, findingJSON(r.Unrepaired)}
		err = c.Format.print(con, result, func(t *table) {
			before := verdict{sys.plan.Name, st.Name(), r}
			before.printFindings(t, shownExamples)
			c.printOutcome(t, before)
		})
		if err == nil && r.Unrepaired.Count > 0 {
			return errFound
		}
		return err
	})
}

func (c *rebuildCmd) printOutcome(t *table, before verdict) {
	r := before.report
	var would string
	if c.DryRun {
		would = "that would be "
		t.line("Rows that would be repaired: %d. The projects that show their names would follow.", r.RepairedRows)
	} else {
		t.line("Rows repaired: %d. Projects refreshed: %d.", r.RepairedRows, r.RefreshedProjects)
	}
	if c.TrustLog {
		t.line("Events %soverruled for good, earlier ones included: %d.", would, before.count(audit.Overruled))
	} else if n := before.count(audit.Outranked); n > 0 {
		t.line("Outranked rows %ssettled for the highest version, for good: %d.", would, n)
	}
	if n := before.count(audit.LetterMissing); n > 0 {
		t.line("Dead letters %swritten: %d.", would, n)
	}
	if c.AcceptLoss {
		t.line("Lost events %saccepted: %d.", would, before.count(audit.Lost))
		t.line("Vanished rows %saccepted: %d.", would, before.count(audit.Vanished))
	}
	for _, left := range c.leftCauses(before) {
		left.explain(t)
	}
	if r.Unrepaired.Count > 0 {
		t.line("The store refused %d repairs:", r.Unrepaired.Count)
	}
	for _, example := range r.Unrepaired.Examples {
		t.row(example)
	}
	if c.DryRun {
		t.row("This was a dry run: nothing changed.")
	} else {
		t.line("Run %s to see whether the copy is complete now.", before.command("verify", "--strict"))
	}
}

// leftCauses returns the causes that need a flag which this rebuild lacks.
func (c *rebuildCmd) leftCauses(before verdict) []cause {
	var left []cause
	if !c.TrustLog {
		left = append(left, before.trustLogCauses()...)
	}
	if !c.AcceptLoss {
		left = append(left, before.lossCauses()...)
	}
	return present(left)
}

package cli

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app"
)

type dlqDiscardCmd struct {
	Stream  streamArg   `embed:""`
	Letters letterFlags `embed:""`
	All     bool        `help:"Discard every letter; needed when there is no filter."`
	DryRun  bool        `help:"Report what would happen and change nothing."`
	Format  format      `embed:""`
}

type discardJSON struct {
	DryRun     bool   `json:"dry_run"`
	Discarded  int    `json:"discarded"`
	WouldApply int    `json:"would_apply"`
	Untried    int    `json:"untried"`
	TrialError string `json:"trial_error,omitempty"`
}

func (c *dlqDiscardCmd) Run(ctx context.Context, sys *system, con console) error {
	filter := c.Letters.filter()
	filter.All = c.All
	if filter.MatchesAll() && !filter.All {
		return errors.New("choose the letters with a filter such as --id, or give --all")
	}
	return c.Stream.with(ctx, sys, func(st stream) error {
		r, err := withProgress(con, "discarding", func(progress app.Progress) (app.DiscardReport, error) {
			return st.DiscardWith(ctx, app.DiscardOptions{Filter: filter, DryRun: c.DryRun, Progress: progress})
		})
		if err != nil {
			return err
		}
		result := discardJSON{DryRun: c.DryRun, Discarded: r.Discarded, WouldApply: r.WouldApply, Untried: r.Untried}
		if r.TrialError != nil {
			result.TrialError = con.explain(r.TrialError)
		}
		matchesNone := r.Discarded == 0 && !filter.MatchesAll()
		err = c.Format.print(con, result, func(t *table) {
			result.table(t, sys.plan.Name+" dlq replay "+st.Name())
			if matchesNone {
				t.row("No unresolved letter matches the filter.")
			}
		})
		if err == nil && matchesNone {
			return errFound
		}
		return err
	})
}

func (r discardJSON) table(t *table, replay string) {
	t.row("discarded:", r.Discarded)
	t.line("%d of them would now apply.", r.WouldApply)
	if r.Untried > 0 {
		t.line("%s could not be tried: %s", counted(int64(r.Untried), "letter"), r.TrialError)
	}
	switch {
	case r.DryRun:
		t.row("This was a dry run: nothing changed.")
	case r.WouldApply > 0:
		t.line("To apply them after all, give the same filter to `%s --discarded`.", replay)
	}
}

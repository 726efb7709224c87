package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

type dlqReplayCmd struct {
	Stream  streamArg   `embed:""`
	Letters letterFlags `embed:""`
	File    string      `placeholder:"FILE" help:"Apply the corrected events in this file, or - for standard input. Each resolves the letter that its headers name."`
	DryRun  bool        `help:"Report what would happen and change nothing."`
	Format  format      `embed:""`
}

type replayJSON struct {
	DryRun     bool     `json:"dry_run"`
	Applied    int      `json:"applied"`
	Stale      int      `json:"stale"`
	Duplicate  int      `json:"duplicate"`
	Tombstones int      `json:"tombstones"`
	StillDead  int      `json:"still_dead"`
	Resolved   int      `json:"resolved"`
	Reasons    []string `json:"reasons"`
}

func (c *dlqReplayCmd) Run(ctx context.Context, sys *system, con console) error {
	corrected, err := c.readFile(con)
	if err != nil {
		return err
	}
	return c.Stream.with(sys, func(st stream) error {
		r, err := withProgress(con, "replaying", func(progress app.Progress) (app.ReplayReport, error) {
			opts := app.ReplayOptions{Filter: c.Letters.filter(), DryRun: c.DryRun, Progress: progress}
			if c.File != "" {
				return st.ReplayCorrected(ctx, corrected, opts)
			}
			return st.Replay(ctx, opts)
		})
		if err != nil {
			return err
		}
		result := replayJSON{c.DryRun, r.Applied, r.Stale, r.Duplicate, r.Tombstones, r.Dead, r.Resolved, r.StillDead}
		if err := c.Format.print(con, result, result.table); err != nil || r.Dead == 0 {
			return err
		}
		return errFound
	})
}

// readFile reads it all first, so that a bad line leaves everything unchanged.
func (c *dlqReplayCmd) readFile(con console) ([]event.Message, error) {
	if c.File == "" {
		return nil, nil
	}
	in := con.in
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	var messages []event.Message
	for line, err := range jsoncodec.ReadEventFile(in) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.File, err)
		}
		messages = append(messages, line.Message)
	}
	return messages, nil
}

func (r replayJSON) table(t *table) {
	t.row("APPLIED", "STALE", "DUPLICATE", "STILL DEAD", "RESOLVED")
	t.row(r.Applied, r.Stale, r.Duplicate, r.StillDead, r.Resolved)
	for _, reason := range r.Reasons {
		t.row(reason)
	}
	if r.Tombstones > 0 {
		t.line("%d tombstones were skipped.", r.Tombstones)
	}
	if r.DryRun {
		t.row("This was a dry run: nothing changed.")
	}
}

package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

type dlqCmd struct {
	List    dlqListCmd    `cmd:"" help:"Show the dead letters that are not resolved."`
	Replay  dlqReplayCmd  `cmd:"" help:"Apply dead letters through the handler; exit 1 if any stay dead."`
	Discard dlqDiscardCmd `cmd:"" help:"Resolve dead letters without applying them; exit 1 if a filter matches none."`
}

type letterFlags struct {
	IDs   []string  `name:"id" group:"Filters" placeholder:"TOPIC:PARTITION:OFFSET" help:"These letters, as list names them."`
	Topic string    `group:"Filters" help:"From this source topic."`
	Key   string    `group:"Filters" help:"With this key."`
	Code  string    `group:"Filters" help:"With this error code, such as STORE_REFUSED."`
	Since time.Time `group:"Filters" placeholder:"TIME" help:"Produced at or after this RFC 3339 time."`
	Until time.Time `group:"Filters" placeholder:"TIME" help:"Produced before this time."`
}

func (f letterFlags) filter() app.LetterFilter {
	return app.LetterFilter{IDs: f.IDs, Topic: f.Topic, Key: f.Key, Code: event.Code(strings.ToUpper(f.Code)), Since: f.Since, Until: f.Until}
}

// rowsPerTable is how many letters are aligned together, since a table is held until its end.
const rowsPerTable = 1000

type dlqListCmd struct {
	Streams   streamsArg  `embed:""`
	Letters   letterFlags `embed:""`
	Discarded bool        `help:"Show the discarded letters instead."`
	JSON      bool        `name:"json" help:"Print an event file, which replay --file takes once it is corrected."`
}

func (c *dlqListCmd) Run(ctx context.Context, sys *system, con console) error {
	list := func(st stream) error { return c.list(ctx, st, con) }
	if c.Streams.Stream != "" {
		return streamArg(c.Streams).with(ctx, sys, list)
	}
	covered, err := sys.eachStream(ctx, func(st stream) error {
		if !c.JSON {
			con.say("%s:", st.Name())
		}
		return list(st)
	})
	if err != nil {
		return err
	}
	covered.warn(con)
	return covered.err
}

func (c *dlqListCmd) list(ctx context.Context, st stream, con console) error {
	bar := newBar(con, "reading "+st.Name())
	opts := app.ListOptions{Filter: c.Letters.filter(), Progress: bar.set}
	opts.Filter.Discarded = c.Discarded
	list := listAsTable
	if c.JSON {
		list = listAsEvents
	}
	out := bufio.NewWriter(bar.yieldTo(con.out))
	err := list(ctx, st, opts, out)
	bar.stop()
	return errors.Join(err, out.Flush())
}

func listAsEvents(ctx context.Context, st stream, opts app.ListOptions, out io.Writer) error {
	return st.DeadLettersWith(ctx, opts, func(l event.Letter) error {
		m := l.Message(l.Source.Topic)
		m.Timestamp = l.Source.Timestamp
		return eventfile.WriteLine(safeJSON{out}, m)
	})
}

func listAsTable(ctx context.Context, st stream, opts app.ListOptions, out io.Writer) error {
	t := newTable(out)
	listed := 0
	err := st.DeadLettersWith(ctx, opts, func(l event.Letter) error {
		if listed == 0 {
			t.row("ID", "PRODUCED", "KEY", "CODE", "REASON")
		}
		if l.Truncated {
			l.Defect.Reason += " (truncated)"
		}
		if l.ID() != l.Source.Origin() {
			l.Defect.Reason += fmt.Sprintf(" (from %s, offset %d)", l.Source.Topic, l.Source.Offset)
		}
		t.row(l.ID(), l.Source.Timestamp.UTC().Format(time.RFC3339), fmt.Sprintf("%.40s", l.Source.Key), l.Defect.Code, l.Defect.Reason)
		listed++
		if listed%rowsPerTable == 0 {
			return t.Flush()
		}
		return nil
	})
	switch {
	case err != nil || listed > 0:
	case opts.Filter.Discarded:
		t.row("No discarded letters.")
	default:
		t.row("No dead letters.")
	}
	return errors.Join(err, t.Flush())
}

type dlqReplayCmd struct {
	Stream    streamArg   `embed:""`
	Letters   letterFlags `embed:""`
	File      string      `placeholder:"FILE" help:"Apply the corrected events in this file, or - for standard input. Each resolves the letter that its headers name."`
	Discarded bool        `help:"Apply discarded letters instead. One that fails again stays discarded."`
	DryRun    bool        `help:"Report what would happen and change nothing."`
	Format    format      `embed:""`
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
	return c.Stream.with(ctx, sys, func(st stream) error {
		r, err := withProgress(con, "replaying", func(progress app.Progress) (app.ReplayReport, error) {
			opts := app.ReplayOptions{Filter: c.Letters.filter(), DryRun: c.DryRun, Progress: progress}
			opts.Filter.Discarded = c.Discarded
			if c.File != "" {
				return st.ReplayCorrected(ctx, corrected, opts)
			}
			return st.Replay(ctx, opts)
		})
		if err != nil {
			return err
		}
		result := replayJSON{
			DryRun: c.DryRun, Applied: r.Applied, Stale: r.Stale, Duplicate: r.Duplicate, Tombstones: r.Tombstones,
			StillDead: r.Dead, Resolved: r.Resolved, Reasons: r.StillDead,
		}
		if err := c.Format.print(con, result, result.table); err != nil {
			return err
		}
		if r.Dead > 0 {
			return errFound
		}
		return nil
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
	for line, err := range eventfile.Read(in) {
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

package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

type dlqCmd struct {
	List    dlqListCmd    `cmd:"" help:"Show the dead letters that are not resolved."`
	Replay  dlqReplayCmd  `cmd:"" help:"Apply dead letters through the handler; exit 1 if any stay dead."`
	Discard dlqDiscardCmd `cmd:"" help:"Resolve dead letters without applying them."`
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

func (f letterFlags) matchesAll() bool {
	return len(f.IDs) == 0 && f.Topic == "" && f.Key == "" && f.Code == "" && f.Since.IsZero() && f.Until.IsZero()
}

type dlqListCmd struct {
	Stream  streamArg   `embed:""`
	Letters letterFlags `embed:""`
	JSON    bool        `name:"json" help:"Print an event file, which replay --file takes once it is corrected."`
}

func (c *dlqListCmd) Run(ctx context.Context, sys *system, con console) error {
	return c.Stream.with(sys, func(st stream) error {
		if c.JSON {
			return st.DeadLetters(ctx, c.Letters.filter(), func(l event.Letter) error {
				m := l.Message(l.Source.Topic)
				m.Timestamp = l.Source.Timestamp
				return jsoncodec.WriteEventLine(safeJSON{con.out}, m)
			})
		}
		t, listed := newTable(con.out), 0
		err := st.DeadLetters(ctx, c.Letters.filter(), func(l event.Letter) error {
			if listed++; listed == 1 {
				t.row("ID", "PRODUCED", "KEY", "CODE", "REASON")
			}
			if l.Truncated {
				l.Defect.Reason += " (truncated)"
			}
			if l.ID() != l.Source.Origin() {
				l.Defect.Reason += fmt.Sprintf(" (from %s, offset %d)", l.Source.Topic, l.Source.Offset)
			}
			t.row(l.ID(), l.Source.Timestamp.UTC().Format(time.RFC3339), fmt.Sprintf("%.40s", l.Source.Key), l.Defect.Code, l.Defect.Reason)
			return nil
		})
		if err == nil && listed == 0 {
			t.row("No dead letters.")
		}
		return errors.Join(err, t.Flush())
	})
}

type dlqDiscardCmd struct {
	Stream  streamArg   `embed:""`
	Letters letterFlags `embed:""`
	All     bool        `help:"Discard every letter; needed when there is no filter."`
	Format  format      `embed:""`
}

func (c *dlqDiscardCmd) Run(ctx context.Context, sys *system, con console) error {
	if !c.All && c.Letters.matchesAll() {
		return errors.New("choose the letters with a filter such as --id, or give --all")
	}
	return c.Stream.with(sys, func(st stream) error {
		discarded, err := st.Discard(ctx, c.Letters.filter())
		if err != nil {
			return err
		}
		return c.Format.print(con, map[string]int{"discarded": discarded}, func(t *table) { t.row("discarded:", discarded) })
	})
}

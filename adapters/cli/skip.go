package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/event"
)

type skipCmd struct {
	Stream streamArg `embed:""`
	Event  string    `arg:"" help:"TOPIC:PARTITION:OFFSET, as in the hint of the log's failed line."`
	Format format    `embed:""`
}

func (c *skipCmd) Help() string {
	return "It is for an event that holds up its partition with an error which looks like an outage. Its letter has the code SKIPPED, and dlq replay applies it later."
}

func (c *skipCmd) Run(ctx context.Context, sys *system, con console) error {
	at, ok := event.ParseOrigin(strings.TrimSpace(c.Event))
	if !ok {
		return fmt.Errorf("%q is not TOPIC:PARTITION:OFFSET", c.Event)
	}
	return c.Stream.with(ctx, sys, func(st stream) error {
		if err := st.Skip(ctx, at); err != nil {
			return err
		}
		return c.Format.print(con, map[string]string{"skipped": at.String()}, func(t *table) {
			t.line("The consumer will dead-letter %s as %s. To apply it later: %s dlq replay %s --id %[1]s",
				at, event.CodeSkipped, sys.plan.Name, st.Name())
		})
	})
}

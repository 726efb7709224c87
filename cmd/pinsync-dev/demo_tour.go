package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/test/process"
)

const indent = "   "

// tour takes the demo's steps and prints what the servers say. After a step fails
// it takes no more.
type tour struct {
	*local
	binary     process.Binary
	httpAddr   string
	configFile string
	out        io.Writer
	acts       int
	err        error
}

func (t *tour) do(step func() error) {
	if t.err == nil {
		t.err = step()
	}
}

func (t *tour) print(text string) {
	t.do(func() error {
		_, err := io.WriteString(t.out, text)
		return err
	})
}

func (t *tour) act(title string) {
	t.acts++
	t.print(fmt.Sprintf("\n%d. %s\n", t.acts, title))
}

// block prints lines under an act, with their tab-separated cells aligned.
func (t *tour) block(lines ...string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		fmt.Fprintln(table, indent+line)
	}
	t.do(table.Flush)
	t.print(text.String())
}

func message(topic, key, value string, headerPairs ...string) event.Message {
	m := event.Message{Topic: topic, Key: []byte(key), Value: []byte(value)}
	for pair := range slices.Chunk(headerPairs, 2) {
		m.Headers = append(m.Headers, event.Header{Name: pair[0], Value: []byte(pair[1])})
	}
	return m
}

// publish returns once the running pinsync has stored the messages.
func (t *tour) publish(ctx context.Context, messages ...event.Message) {
	t.do(func() error { return errors.Join(t.broker.Publish(ctx, messages)...) })
	t.do(func() error { return errors.Join(t.handbook.WaitCaughtUp(ctx), t.developers.WaitCaughtUp(ctx)) })
}

func (t *tour) until(ctx context.Context, done func() (bool, error)) {
	for ok := false; !ok && t.err == nil; time.Sleep(20 * time.Millisecond) {
		ok, t.err = done()
		t.do(ctx.Err)
	}
}

// run returns the output of a command of pinsync.
func (t *tour) run(ctx context.Context, wantExit int, args ...string) (output string) {
	t.do(func() error {
		result, err := t.binary.Run(ctx, t.settings(), args...)
		if err != nil || result.ExitCode != wantExit {
			return errors.Join(err, fmt.Errorf("pinsync %s: exit %d: %s%s", args[0], result.ExitCode, result.Stdout, result.Stderr))
		}
		output = result.Stdout
		return nil
	})
	return output
}

func (t *tour) command(ctx context.Context, wantExit int, args ...string) {
	t.block("$ pinsync " + strings.Join(args, " "))
	t.block(strings.Split(strings.TrimSpace(t.run(ctx, wantExit, args...)), "\n")...)
}

func (t *tour) execute(ctx context.Context, statement string) {
	t.block("sql> " + statement)
	t.do(func() error {
		_, err := t.db.ExecContext(ctx, statement)
		return err
	})
}

// show prints the result of a query as a table.
func (t *tour) show(ctx context.Context, query string) {
	var header string
	var rows []string
	t.do(func() error {
		return errors.Join(
			t.db.NewRaw("SELECT upper(string_agg(key, E'\t')) FROM json_each_text((SELECT row_to_json(q) FROM ("+query+") AS q LIMIT 1))").Scan(ctx, &header),
			t.db.NewRaw("SELECT (SELECT string_agg(value, E'\t') FROM json_each_text(row_to_json(q))) FROM ("+query+") AS q").Scan(ctx, &rows))
	})
	t.block(slices.Insert(rows, 0, header)...)
}

func (t *tour) showOutcomes(ctx context.Context, outcomes ...string) {
	var counts []string
	for _, outcome := range outcomes {
		var events float64
		t.until(ctx, func() (bool, error) {
			metrics, err := process.Scrape(ctx, t.httpAddr)
			events = metrics.Sum("pinsync_events_total", `outcome="`+outcome+`"`)
			return events > 0, err
		})
		counts = append(counts, fmt.Sprint(events, " ", outcome))
	}
	t.block("Skipped, says /metrics: " + strings.Join(counts, ", "))
}

func (t *tour) showProjectEvents(ctx context.Context) {
	t.until(ctx, func() (bool, error) {
		backlog, err := t.relay.Status(ctx)
		return backlog.Events == 0, err
	})
	var rows []string
	t.do(func() error {
		spans, err := t.broker.Bounds(ctx, t.relay.Topic())
		for _, span := range spans {
			for err == nil && span.From < span.To {
				var messages []event.Message
				messages, span.From, err = t.broker.Read(ctx, span)
				for _, m := range messages {
					var p struct {
						Name, CityName string
						Version        int
					}
					err = errors.Join(err, json.Unmarshal(m.Value, &p))
					trace := "its own"
					if strings.Contains(string(m.Header(event.HeaderTraceParent)), traceID) {
						trace = "the rename's"
					}
					rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s", p.Name, p.CityName, p.Version, trace))
				}
			}
		}
		return err
	})
	slices.SortStableFunc(rows, func(a, b string) int { return strings.Compare(strings.Split(a, "\t")[0], strings.Split(b, "\t")[0]) })
	t.block("On " + t.relay.Topic() + ":")
	t.block(slices.Insert(rows, 0, "PROJECT\tCITY_NAME\tVERSION\tTRACE")...)
}

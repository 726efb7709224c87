package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

type statusCmd struct {
	Format format `embed:""`
}

type statusReport struct {
	Streams []streamStatus `json:"streams"`
	Outbox  *outboxStatus  `json:"outbox,omitzero"`
	// Errors says why a stream or the outbox is left out.
	Errors map[string]string `json:"errors,omitempty"`
}

type streamStatus struct {
	Stream      string         `json:"stream"`
	DeadLetters int            `json:"dead_letters"`
	LostLetters int64          `json:"lost_letters"`
	Topics      []topicStatus  `json:"topics"`
	Members     []memberStatus `json:"members"`
	// Refusal says why run may not join the group.
	Refusal string `json:"refusal,omitempty"`
}

type topicStatus struct {
	Topic           string             `json:"topic"`
	Kind            string             `json:"kind"`
	Rows            int64              `json:"rows"`
	Lag             int64              `json:"lag"`
	LagSeconds      float64            `json:"lag_seconds"`
	Lost            int64              `json:"lost"`
	OpenTransaction *transactionStatus `json:"open_transaction,omitzero"`
}

type transactionStatus struct {
	Partition  int32   `json:"partition"`
	Offset     int64   `json:"offset"`
	Hidden     int64   `json:"hidden"`
	AgeSeconds float64 `json:"age_seconds"`
}

type memberStatus struct {
	ID         string `json:"id"`
	ClientID   string `json:"client_id"`
	Host       string `json:"host"`
	Partitions int    `json:"partitions"`
	Foreign    bool   `json:"foreign"`
}

type outboxStatus struct {
	Backlog    int64   `json:"backlog"`
	AgeSeconds float64 `json:"age_seconds"`
	Failing    int64   `json:"failing"`
	Reason     string  `json:"reason,omitempty"`
}

func (c *statusCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.open(); err != nil {
		return err
	}
	built, err := sys.build(nil, nil)
	if err != nil {
		return err
	}

	failed := newFailures(con.adviser)
	report := statusReport{Errors: failed.reasons}
	for _, st := range built.streams {
		if status, err := st.Status(ctx); err != nil {
			failed.add(st.Name(), err)
		} else {
			report.Streams = append(report.Streams, newStreamStatus(st.Name(), status, con.adviser))
		}
	}
	if built.relay != nil {
		if status, err := sys.outboxStatus(ctx, built.relay); err != nil {
			failed.add(ports.StreamOutbox, err)
		} else {
			report.Outbox = &status
		}
	}

	if len(report.Streams) > 0 || report.Outbox != nil {
		err = c.Format.print(con, report, func(t *table) { report.table(t, sys.plan.Name) })
	}
	return errors.Join(failed.err, err)
}

func (sys *system) outboxStatus(ctx context.Context, relay *app.Relay) (outboxStatus, error) {
	backlog, err := relay.Status(ctx)
	if err != nil {
		return outboxStatus{}, err
	}
	status := outboxStatus{Backlog: backlog.Events, AgeSeconds: age(backlog.Oldest).Seconds(), Failing: backlog.Failing, Reason: backlog.Reason}
	if status.Reason != "" {
		// The outbox keeps only the text of a failure, so the broker is asked whether its topic is missing.
		_, cause := sys.broker.Bounds(ctx, relay.Topic())
		status.Reason = sys.con.withCure(status.Reason, cause)
	}
	return status, nil
}

func newStreamStatus(name string, status app.Status, adviser adviser) streamStatus {
	entry := streamStatus{Stream: name, DeadLetters: status.DeadLetters, LostLetters: status.LostLetters}
	if status.Refusal != nil {
		entry.Refusal = adviser.explain(status.Refusal)
	}
	for _, t := range status.Topics {
		topic := topicStatus{Topic: t.Topic, Kind: t.Kind, Rows: t.Rows, Lag: t.Lag.Offsets, LagSeconds: age(t.Lag.Oldest).Seconds(), Lost: t.Lost}
		if hidden := t.OpenTransaction.Hidden; hidden.To > hidden.From {
			topic.OpenTransaction = &transactionStatus{hidden.Partition.Index, hidden.From, hidden.To - hidden.From, age(t.OpenTransaction.Since).Seconds()}
		}
		entry.Topics = append(entry.Topics, topic)
	}
	for _, m := range status.Members {
		entry.Members = append(entry.Members, memberStatus{m.ID, m.ClientID, m.Host, m.Partitions, m.Foreign})
	}
	return entry
}

func (r statusReport) table(t *table, program string) {
	t.row("STREAM", "TOPIC", "ROWS", "LAG", "OLDEST")
	for _, st := range r.Streams {
		for _, topic := range st.Topics {
			t.row(st.Stream, topic.Topic, topic.Rows, topic.Lag, seconds(topic.LagSeconds))
		}
	}
	t.row()
	t.row("STREAM", "MEMBER", "HOST", "PARTITIONS")
	for _, st := range r.Streams {
		st.memberRows(t)
	}
	t.row()
	for _, st := range r.Streams {
		t.row(st.Stream+" dead letters:", st.DeadLetters)
	}
	if o := r.Outbox; o != nil {
		t.row("outbox:", fmt.Sprintf("%d waiting, oldest %s, %d failing", o.Backlog, seconds(o.AgeSeconds), o.Failing))
		if o.Reason != "" {
			t.row("", o.Reason)
		}
	}
	for _, st := range r.Streams {
		st.warnings(t, program)
	}
}

func (s streamStatus) memberRows(t *table) {
	if len(s.Members) == 0 {
		t.row(s.Stream, "none", "-", 0)
	}
	for _, m := range s.Members {
		if m.Foreign {
			t.row(s.Stream, m.ClientID, m.Host, m.Partitions, "FOREIGN: another program is in the group")
		} else {
			t.row(s.Stream, m.ClientID, m.Host, m.Partitions)
		}
	}
}

func (s streamStatus) warnings(t *table, program string) {
	if s.Refusal != "" {
		t.line("%s: run waits, since %s.", s.Stream, s.Refusal)
	}
	if s.LostLetters > 0 {
		t.line("%s: %s of its dead-letter topic lost unresolved; see `%s verify %s`.", s.Stream, counted(s.LostLetters, "offset"), program, s.Stream)
	}
	for _, topic := range s.Topics {
		if open := topic.OpenTransaction; open != nil {
			t.line("%s: a producer's open transaction has held up %s for %s, from offset %d of partition %d.",
				topic.Topic, counted(open.Hidden, "offset"), seconds(open.AgeSeconds), open.Offset, open.Partition)
		}
		if topic.Lost > 0 {
			t.line("%s: %s lost to retention; see `%s verify %s`.", topic.Topic, counted(topic.Lost, "offset"), program, s.Stream)
		}
	}
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(100 * time.Millisecond)
}

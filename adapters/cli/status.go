package cli

import (
	"context"
	"fmt"
	"time"
)

type statusCmd struct {
	Format format `embed:""`
}

type statusReport struct {
	Streams []streamStatus `json:"streams"`
	Outbox  *outboxStatus  `json:"outbox,omitzero"`
}

type streamStatus struct {
	Stream      string        `json:"stream"`
	DeadLetters int           `json:"dead_letters"`
	Topics      []topicStatus `json:"topics"`
}

type topicStatus struct {
	Topic      string  `json:"topic"`
	Kind       string  `json:"kind"`
	Rows       int64   `json:"rows"`
	Lag        int64   `json:"lag"`
	LagSeconds float64 `json:"lag_seconds"`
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

	var report statusReport
	for _, st := range built.streams {
		status, err := st.Status(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", st.Name(), err)
		}
		entry := streamStatus{Stream: st.Name(), DeadLetters: status.DeadLetters}
		for _, t := range status.Topics {
			entry.Topics = append(entry.Topics, topicStatus{t.Topic, t.Kind, t.Rows, t.Lag.Offsets, age(t.Lag.Oldest).Seconds()})
		}
		report.Streams = append(report.Streams, entry)
	}
	if built.relay != nil {
		backlog, err := built.relay.Status(ctx)
		if err != nil {
			return fmt.Errorf("outbox: %w", err)
		}
		report.Outbox = &outboxStatus{backlog.Events, age(backlog.Oldest).Seconds(), backlog.Failing, con.hints.Replace(backlog.Reason)}
	}
	return c.Format.print(con, report, report.table)
}

func (r statusReport) table(t *table) {
	seconds := func(s float64) time.Duration {
		return time.Duration(s * float64(time.Second)).Round(100 * time.Millisecond)
	}
	t.row("STREAM", "TOPIC", "ROWS", "LAG", "OLDEST")
	for _, st := range r.Streams {
		for _, topic := range st.Topics {
			t.row(st.Stream, topic.Topic, topic.Rows, topic.Lag, seconds(topic.LagSeconds))
		}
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
}

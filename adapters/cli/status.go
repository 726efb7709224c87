package cli

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/app"
)

type statusCmd struct {
	Format format `embed:""`
}

type statusReport struct {
	Streams []streamStatus `json:"streams"`
	Outbox  *outboxStatus  `json:"outbox,omitzero"`
}

type streamStatus struct {
	Stream      string         `json:"stream"`
	DeadLetters int            `json:"dead_letters"`
	Topics      []topicStatus  `json:"topics"`
	Members     []memberStatus `json:"members"`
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

	var report statusReport
	for _, st := range built.streams {
		status, err := st.Status(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", st.Name(), err)
		}
		report.Streams = append(report.Streams, newStreamStatus(st.Name(), status))
	}
	if built.relay != nil {
		backlog, err := built.relay.Status(ctx)
		if err != nil {
			return fmt.Errorf("outbox: %w", err)
		}
		report.Outbox = &outboxStatus{backlog.Events, age(backlog.Oldest).Seconds(), backlog.Failing, con.hints.Replace(backlog.Reason)}
	}
	return c.Format.print(con, report, func(t *table) { report.table(t, sys.plan.Name) })
}

func newStreamStatus(name string, status app.Status) streamStatus {
	entry := streamStatus{Stream: name, DeadLetters: status.DeadLetters}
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

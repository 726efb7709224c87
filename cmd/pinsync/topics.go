package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/ports"
)

type topicsCmd struct {
	Create     bool   `help:"Create the topics that pinsync writes: dead letters and project events."`
	Partitions int32  `help:"Partitions of a created topic; the broker's default if 0." default:"0"`
	Replicas   int16  `help:"Replicas of a created topic; the broker's default if 0." default:"0"`
	Sample     uint16 `help:"Latest events to decode in each partition." default:"100"`
	Format     format `embed:""`
}

func (c *topicsCmd) Help() string {
	return "Exit 1 means that a topic is missing or that a sampled event is a defect. With no DSN set, it checks the topics of every stream."
}

type topicReport struct {
	Topic            string `json:"topic"`
	Use              string `json:"use"`
	State            string `json:"state"`
	Partitions       int    `json:"partitions"`
	Sampled          int    `json:"sampled"`
	Defects          int    `json:"defects"`
	UnknownContracts int    `json:"unknown_contracts"`
	FirstDefect      string `json:"first_defect,omitempty"`
}

const (
	topicMissing = "missing"
	topicCreated = "created"
	topicOK      = "ok"
)

func (c *topicsCmd) Run(ctx context.Context, s *settings, con console) error {
	sys, cleanup, err := injectSampler(s, con, nil)
	if err != nil {
		return err
	}
	defer cleanup()

	var reports []topicReport
	for _, st := range sys.streams {
		samples, err := st.Sample(ctx, int(c.Sample))
		if err != nil {
			return err
		}
		for _, sample := range samples {
			reports = append(reports, topicReport{
				Topic: sample.Topic, Use: "read", State: stateOf(sample.Partitions), Partitions: sample.Partitions,
				Sampled: sample.Sampled, Defects: sample.Defects, UnknownContracts: sample.UnknownContracts, FirstDefect: sample.FirstDefect,
			})
		}
	}
	for _, spec := range c.written(sys) {
		report, err := c.checkWritten(ctx, sys.broker, spec)
		if err != nil {
			return err
		}
		reports = append(reports, report)
	}

	if err := c.Format.print(con, reports, func(t *table) { topicsTable(t, reports) }); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r topicReport) bool { return r.State == topicMissing || r.Defects > 0 }) {
		return errFound
	}
	return nil
}

func (c *topicsCmd) written(sys *system) []kafka.TopicSpec {
	var specs []kafka.TopicSpec
	for _, st := range sys.streams {
		// A dead letter must wait for a person, however long that takes.
		keep := map[string]string{"cleanup.policy": "delete", "retention.ms": "-1"}
		specs = append(specs, kafka.TopicSpec{Name: st.DeadLetterTopic(), Partitions: c.Partitions, Replicas: c.Replicas, Configs: keep})
	}
	if sys.relay != nil {
		specs = append(specs, kafka.TopicSpec{Name: sys.relay.Topic(), Partitions: c.Partitions, Replicas: c.Replicas})
	}
	return specs
}

func (c *topicsCmd) checkWritten(ctx context.Context, broker *kafka.Broker, spec kafka.TopicSpec) (topicReport, error) {
	report := topicReport{Topic: spec.Name, Use: "write", State: topicOK}
	bounds, err := broker.Bounds(ctx, spec.Name)
	if errors.Is(err, ports.ErrNoTopic) {
		if !c.Create {
			report.State = topicMissing
			return report, nil
		}
		if _, err = broker.CreateTopic(ctx, spec); err == nil {
			report.State = topicCreated
			bounds, err = broker.Bounds(ctx, spec.Name)
		}
	}
	report.Partitions = len(bounds)
	return report, err
}

func stateOf(partitions int) string {
	if partitions == 0 {
		return topicMissing
	}
	return topicOK
}

func topicsTable(t *table, reports []topicReport) {
	t.row("TOPIC", "USE", "STATE", "PARTITIONS", "SAMPLED", "DEFECTS")
	var notes []string
	for _, r := range reports {
		t.row(r.Topic, r.Use, r.State, r.Partitions, r.Sampled, r.Defects)
		switch {
		case r.State == topicMissing && r.Use == "write":
			notes = append(notes, r.Topic+": create it with `pinsync topics --create`")
		case r.State == topicMissing:
			notes = append(notes, r.Topic+": its producer must create it")
		case r.Defects > 0:
			notes = append(notes, r.FirstDefect)
		}
		if r.UnknownContracts > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d events have a ContractVersion other than 1", r.Topic, r.UnknownContracts))
		}
	}
	for i, note := range notes {
		if i == 0 {
			t.row()
		}
		t.row(note)
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

type topicsCmd struct {
	Create     bool   `help:"Create the topics that ${program} writes: dead letters and project events."`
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

func (c *topicsCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.openStores(); err != nil {
		return err
	}
	if err := sys.openBroker(); err != nil {
		return err
	}
	samplers, written := c.choose(sys)

	// Topics are created first, since a dimension may read one of them.
	var writes []topicReport
	for _, spec := range written {
		report, err := c.checkWritten(ctx, sys.broker, spec)
		if err != nil {
			return err
		}
		writes = append(writes, report)
	}
	var reports []topicReport
	for _, sampler := range samplers {
		samples, err := sampler.Sample(ctx, int(c.Sample))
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
	reports = append(reports, writes...)

	if err := c.Format.print(con, reports, func(t *table) { topicsTable(t, sys.plan.Name, reports) }); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r topicReport) bool { return r.State == topicMissing || r.Defects > 0 }) {
		return errFound
	}
	return nil
}

// choose returns what is read and written for the open stores or, if there are none, for all.
func (c *topicsCmd) choose(sys *system) (samplers []*app.Sampler, written []part.TopicSpec) {
	wanted := func(store *part.Store) bool { return len(sys.stores) == 0 || sys.isOpen(store) }
	for _, st := range sys.plan.Streams {
		if !wanted(st.Store) {
			continue
		}
		sampler := st.Sampler(sys.env(nil, nil))
		samplers = append(samplers, sampler)
		// A dead letter must wait for a person, however long that takes.
		keep := map[string]string{"cleanup.policy": "delete", "retention.ms": "-1"}
		written = append(written, part.TopicSpec{Name: sampler.DeadLetterTopic(), Partitions: c.Partitions, Replicas: c.Replicas, Configs: keep})
	}
	if outbox := sys.plan.Outbox; outbox != nil && wanted(outbox.Store) {
		written = append(written, part.TopicSpec{Name: *outbox.Topic.Name, Partitions: c.Partitions, Replicas: c.Replicas})
	}
	return samplers, written
}

func (c *topicsCmd) checkWritten(ctx context.Context, broker *part.OpenBroker, spec part.TopicSpec) (topicReport, error) {
	report := topicReport{Topic: spec.Name, Use: "write", State: topicOK}
	bounds, err := broker.Client.Bounds(ctx, spec.Name)
	if errors.Is(err, ports.ErrNoTopic) {
		if !c.Create {
			report.State = topicMissing
			return report, nil
		}
		if err = broker.CreateTopic(ctx, spec); err == nil {
			report.State = topicCreated
			bounds, err = broker.Client.Bounds(ctx, spec.Name)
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

func isWritten(reports []topicReport, topic string) bool {
	return slices.ContainsFunc(reports, func(r topicReport) bool { return r.Topic == topic && r.Use == "write" })
}

func topicsTable(t *table, program string, reports []topicReport) {
	t.row("TOPIC", "USE", "STATE", "PARTITIONS", "SAMPLED", "DEFECTS")
	var notes []string
	for _, r := range reports {
		t.row(r.Topic, r.Use, r.State, r.Partitions, r.Sampled, r.Defects)
		switch {
		case r.State == topicMissing && r.Use == "write":
			notes = append(notes, r.Topic+": create it with `"+program+" topics --create`")
		case r.State == topicMissing && !isWritten(reports, r.Topic):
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

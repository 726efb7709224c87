package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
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
	return "It shows how each topic is read and, where the cure is plain, prints the config file that reads it better. " +
		"Exit 1 means that a topic is missing, that a dead-letter topic is compacted or expires, or that a sampled event is a defect. " +
		"With no DSN set, it checks the topics of every stream."
}

const (
	topicMissing = "missing"
	topicCreated = "created"
	topicOK      = "ok"
	// topicLossy is a dead-letter topic that removes records.
	topicLossy = "lossy"
)

func (c *topicsCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.openStores(); err != nil {
		return err
	}
	if err := sys.openBroker(); err != nil {
		return err
	}
	streams, written := c.choose(sys)

	// Topics are created first, since a dimension may read one of them.
	var writes []topicReport
	for _, spec := range written {
		report, err := c.checkWritten(ctx, sys.broker, spec)
		if err != nil {
			return err
		}
		writes = append(writes, report)
	}
	reports, advice, err := c.inspect(ctx, sys, streams)
	if err != nil {
		return err
	}
	reports = append(reports, writes...)

	err = c.Format.print(con, reports, func(t *table) {
		topicsTable(t, sys.plan.Name, reports)
		adviceLines(t, sys.plan.File, advice)
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(reports, topicReport.fails) {
		return errFound
	}
	return nil
}

// inspect samples the topics that the streams read.
func (c *topicsCmd) inspect(ctx context.Context, sys *system, streams []*part.Stream) ([]topicReport, configfile.Advice, error) {
	var reports []topicReport
	var findings []configfile.Finding
	// Suggest a change to the shared format only if every stream was sampled and can use it.
	share := len(streams) == len(sys.plan.Streams)
	for _, st := range streams {
		share = share && !st.OwnDecoder
		samples, err := st.Sampler(sys.env(nil, nil)).Sample(ctx, int(c.Sample))
		if err != nil {
			return nil, configfile.Advice{}, err
		}
		for _, sample := range samples {
			d, err := st.Describe(ctx, sample)
			if err != nil {
				return nil, configfile.Advice{}, err
			}
			reports = append(reports, newTopicReport(st.Section, sample, d))
			if len(d.TimeSources) > 0 { // it has events
				findings = append(findings, configfile.Finding{Inspection: d.Inspection, Section: st.Section, Kind: d.Kind, Sound: sample.Sound != nil})
			}
		}
	}
	advice, err := sys.plan.File.Advise(findings, share)
	if err != nil {
		return nil, configfile.Advice{}, err
	}
	for i := range reports {
		if reports[i].needsChange {
			reports[i].Config = advice.Text
			reports[i].Conflicts = advice.Conflicts
		}
	}
	return reports, advice, nil
}

// choose returns the streams and written topics of the open stores, or of all stores if none is open.
func (c *topicsCmd) choose(sys *system) (streams []*part.Stream, written []ports.Topic) {
	wanted := func(store *part.Store) bool { return len(sys.stores) == 0 || sys.isOpen(store) }
	for _, st := range sys.plan.Streams {
		if !wanted(st.Store) {
			continue
		}
		sampler := st.Sampler(sys.env(nil, nil))
		if st.SamplesStore && !sys.isOpen(st.Store) {
			fmt.Fprintf(sys.con.err, "%s is not sampled: its table names its fields, and %v\n", st.Name, errNoDSN(st.Store))
		} else {
			streams = append(streams, st)
		}
		written = append(written, ports.Topic{Name: sampler.DeadLetterTopic(), Partitions: c.Partitions, Replicas: c.Replicas, KeepsAll: true})
	}
	if outbox := sys.plan.Outbox; outbox != nil && wanted(outbox.Store) {
		written = append(written, ports.Topic{Name: *outbox.Topic.Name, Partitions: c.Partitions, Replicas: c.Replicas})
	}
	return streams, written
}

func (c *topicsCmd) checkWritten(ctx context.Context, broker ports.Broker, spec ports.Topic) (topicReport, error) {
	report := topicReport{Topic: spec.Name, Use: "write", State: topicOK}
	bounds, err := broker.Bounds(ctx, spec.Name)
	if errors.Is(err, ports.ErrNoTopic) {
		if !c.Create {
			report.State = topicMissing
			return report, nil
		}
		if err := broker.EnsureTopic(ctx, spec); err != nil {
			return report, err
		}
		report.State = topicCreated
		bounds, err = broker.Bounds(ctx, spec.Name)
	}
	report.Partitions = len(bounds)
	if err != nil || !spec.KeepsAll || report.State == topicCreated {
		return report, err
	}
	return report.withRetention(broker.Retention(ctx, spec.Name))
}

func stateOf(partitions int) string {
	if partitions == 0 {
		return topicMissing
	}
	return topicOK
}

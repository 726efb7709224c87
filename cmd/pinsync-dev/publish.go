package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type publishCmd struct {
	File        string   `arg:"" help:"An event file, plain or gzip, or - for standard input."`
	Brokers     []string `name:"kafka-brokers" env:"PINSYNC_KAFKA_BROKERS" required:"" placeholder:"HOST:PORT" help:"Seed brokers, as up prints them."`
	Partitioner string   `name:"kafka-partitioner" env:"PINSYNC_KAFKA_PARTITIONER" enum:"crc32,murmur2" default:"crc32" help:"crc32 or murmur2."`
	Create      bool     `name:"create-topics" help:"Create the topics that the file names, as their producers would."`
}

func (c *publishCmd) Help() string {
	return `Each line is {"topic": …, "key": …, "headers": {…}, "value": {…}}. If a line is malformed or names a missing topic, nothing is sent.`
}

func (c *publishCmd) Run(ctx context.Context, con console) error {
	content, err := c.read(con)
	if err != nil {
		return err
	}
	broker, err := kafka.NewBroker(kafka.Config{Brokers: c.Brokers, Murmur2: c.Partitioner == "murmur2"})
	if err != nil {
		return err
	}
	defer broker.Close()

	counts, err := c.check(ctx, broker, content)
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was sent", c.File, err)
	}
	if err := send(ctx, broker, content); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	var total int
	for _, topic := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(con.out, "%8d  %s\n", counts[topic], topic)
		total += counts[topic]
	}
	_, err = fmt.Fprintf(con.out, "%8d  events published\n", total)
	return err
}

func (c *publishCmd) read(con console) (content []byte, err error) {
	if c.File == "-" {
		content, err = io.ReadAll(con.in)
	} else {
		content, err = os.ReadFile(c.File)
	}
	if err != nil || !bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		return content, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(unzipped)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is a damaged gzip file: %w", c.File, err)
	}
	return content, nil
}

// check reads every line, and counts the events of each topic.
func (c *publishCmd) check(ctx context.Context, broker *kafka.Broker, content []byte) (map[string]int, error) {
	counts := map[string]int{}
	for line, err := range eventfile.Read(bytes.NewReader(content)) {
		if err != nil {
			return nil, err
		}
		topic := line.Message.Topic
		counts[topic]++
		if counts[topic] > 1 {
			continue
		}
		_, err = broker.Bounds(ctx, topic)
		if errors.Is(err, ports.ErrNoTopic) {
			if !c.Create {
				return nil, fmt.Errorf("line %d: there is no topic %q, and no --create-topics", line.Number, topic)
			}
			_, err = broker.CreateTopic(ctx, kafka.TopicSpec{Name: topic})
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %q", line.Number, err.Error())
		}
	}
	return counts, nil
}

func send(ctx context.Context, publisher ports.Publisher, content []byte) error {
	const perCall = 5000
	var (
		messages []event.Message
		numbers  []int
	)
	flush := func() error {
		for i, err := range publisher.Publish(ctx, messages) {
			if err != nil {
				return fmt.Errorf("line %d: %w; the lines before it were sent, and some after it may be", numbers[i], err)
			}
		}
		messages, numbers = nil, nil
		return nil
	}
	for line, err := range eventfile.Read(bytes.NewReader(content)) {
		if err != nil {
			return err
		}
		messages = append(messages, line.Message)
		numbers = append(numbers, line.Number)
		if len(messages) < perCall {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

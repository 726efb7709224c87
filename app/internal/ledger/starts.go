package ledger

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// partitionEntry returns the ledger's key for an offset. Its Topic is "topic topic-id",
// since a recreated topic uses the same offsets again.
func partitionEntry(p event.Partition, offset int64) event.Origin {
	return event.Origin{Topic: p.Topic + " " + p.TopicID.String(), Partition: p.Index, Offset: offset}
}

func partitionOf(entry event.Origin) (event.Partition, error) {
	topic, id, _ := strings.Cut(entry.Topic, " ")
	topicID, err := uuid.Parse(id)
	if err != nil {
		err = fmt.Errorf("the ledger has a note on %q, which names no topic id", entry.Topic)
	}
	return event.Partition{Topic: topic, TopicID: topicID, Index: entry.Partition}, err
}

// NoteStarts records where the copy begins in some partitions, so that a loss can be
// told from a log that was trimmed before the first run.
func (b Book) NoteStarts(ctx context.Context, starts event.Positions) error {
	var entries []event.Origin
	for partition, offset := range starts {
		entries = append(entries, partitionEntry(partition, offset))
	}
	return b.write(ctx, startsSuffix, "started", entries)
}

// WithStarts returns stored, with each position raised to its partition's recorded start.
func (b Book) WithStarts(ctx context.Context, stored event.Positions) (event.Positions, error) {
	entries, err := b.read(ctx, startsSuffix, "started")
	if err != nil {
		return nil, err
	}
	positions := event.Positions{}
	maps.Copy(positions, stored)
	for entry := range entries {
		partition, err := partitionOf(entry)
		if err != nil {
			return nil, err
		}
		positions[partition] = max(positions[partition], entry.Offset)
	}
	return positions, nil
}

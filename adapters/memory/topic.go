package memory

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const maxMessageBytes = 1 << 20

type topic struct {
	logs []*partitionLog
}

func newTopic(name string, partitions int) *topic {
	id := uuid.New()
	t := &topic{logs: make([]*partitionLog, partitions)}
	for i := range t.logs {
		t.logs[i] = &partitionLog{partition: event.Partition{Topic: name, TopicID: id, Index: int32(i)}}
	}
	return t
}

// append stores m in the partition that librdkafka would pick for its key.
func (t *topic) append(m event.Message) error {
	if m.Size() > maxMessageBytes {
		return fmt.Errorf("%d bytes for %s: %w", m.Size(), m.Topic, ports.ErrTooLarge)
	}
	if m.Timestamp.IsZero() {
		m.Timestamp = time.Now()
	}
	log := t.logs[int64(crc32.ChecksumIEEE(m.Key))%int64(len(t.logs))]
	m.Partition, m.Offset, m.Timestamp = log.partition.Index, log.end(), m.Timestamp.Truncate(time.Millisecond)
	log.messages = append(log.messages, cloneMessage(m))
	return nil
}

// partitionLog holds each message at the index of its offset.
type partitionLog struct {
	partition event.Partition
	messages  []event.Message
	// start is the first offset that has not expired.
	start int64
}

func (l *partitionLog) end() int64 { return int64(len(l.messages)) }

func (l *partitionLog) read(from, to int64) []event.Message {
	from = min(max(from, l.start), to)
	messages := make([]event.Message, 0, to-from)
	for _, m := range l.messages[from:to] {
		messages = append(messages, cloneMessage(m))
	}
	return messages
}

// cloneMessage keeps nil apart from empty, since only a nil value is a tombstone.
func cloneMessage(m event.Message) event.Message {
	m.Key, m.Value, m.Headers = slices.Clone(m.Key), slices.Clone(m.Value), slices.Clone(m.Headers)
	for i, h := range m.Headers {
		m.Headers[i].Value = slices.Clone(h.Value)
	}
	return m
}

package memory

import (
	"fmt"
	"hash/crc32"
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

// logOf returns the partition that librdkafka would pick for a key.
func (t *topic) logOf(key []byte) *partitionLog {
	return t.logs[int64(crc32.ChecksumIEEE(key))%int64(len(t.logs))]
}

func (t *topic) append(m event.Message) error {
	if m.Size() > maxMessageBytes {
		return fmt.Errorf("%d bytes for %s: %w", m.Size(), m.Topic, ports.ErrTooLarge)
	}
	if m.Timestamp.IsZero() {
		m.Timestamp = time.Now()
	}
	log := t.logOf(m.Key)
	m.Partition = log.partition.Index
	m.Offset = log.next()
	m.Timestamp = m.Timestamp.Truncate(time.Millisecond)
	log.messages = append(log.messages, m.Clone())
	return nil
}

// partitionLog holds each message at the index of its offset.
type partitionLog struct {
	partition event.Partition
	messages  []event.Message
	// start is the first offset that has not expired.
	start int64
	// open is the transaction that hides the offsets from its From on, or nil.
	open *ports.OpenTransaction
}

// next returns the offset of the next message.
func (l *partitionLog) next() int64 { return int64(len(l.messages)) }

// end returns the offset before which messages can be read.
func (l *partitionLog) end() int64 {
	if l.open != nil {
		return l.open.Hidden.From
	}
	return l.next()
}

func (l *partitionLog) read(from, to int64) []event.Message {
	from = min(max(from, l.start), to)
	messages := make([]event.Message, 0, to-from)
	for _, m := range l.messages[from:to] {
		messages = append(messages, m.Clone())
	}
	return messages
}

package kafka

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// A read takes one whole batch in any case.
const (
	// firstReadBytes is small because measuring lag wants only a first message.
	firstReadBytes = 64 << 10
	// maxReadBytes is for a read that goes on where the last one ended.
	maxReadBytes      = 1 << 20
	readInflatedBytes = 2 << 20
	// bytesPerOffset sizes the read of a short span. Larger messages only take more reads.
	bytesPerOffset = 4 << 10
)

// readAhead tells a scan from a probe, and sizes each fetch to suit.
type readAhead struct {
	mu   sync.Mutex
	last map[event.Partition]lastRead
}

type lastRead struct {
	next int64
	// fullBytes is how much to fetch, at this partition's compression, so that all of it is inflated.
	fullBytes int64
}

func (a *readAhead) size(span event.Span) int32 {
	a.mu.Lock()
	defer a.mu.Unlock()
	size := int64(firstReadBytes)
	if last, found := a.last[span.Partition]; found && last.next == span.From {
		size = last.fullBytes
	}
	offsets := min(span.To-span.From, maxReadBytes)
	return int32(max(min(size, offsets*bytesPerOffset, maxReadBytes), 1))
}

func (a *readAhead) note(p event.Partition, next int64, read volume) {
	if read.inflated == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.last == nil {
		a.last = map[event.Partition]lastRead{}
	}
	a.last[p] = lastRead{next: next, fullBytes: readInflatedBytes * int64(read.compressed) / int64(read.inflated)}
}

// volume is the size of the batches that a read has opened.
type volume struct{ compressed, inflated int }

// batchesBefore cuts off the batches from offset end on, so that they are not inflated. It
// keeps the first, which says where to go on.
func batchesBefore(batches []byte, end int64) []byte {
	const header = 12 // the first offset, and the length of the rest
	for at := 0; at+header <= len(batches); {
		offset := int64(binary.BigEndian.Uint64(batches[at:]))
		if at > 0 && offset >= end {
			return batches[:at]
		}
		at += header + int(binary.BigEndian.Uint32(batches[at+8:]))
	}
	return batches
}

// detach copies records out of buffers of held bytes, if they would keep much more than themselves alive.
func detach(records []*kgo.Record, held int) {
	var used int
	for _, r := range records {
		used += len(r.Key) + len(r.Value)
		for _, h := range r.Headers {
			used += len(h.Key) + len(h.Value)
		}
	}
	if used*2 >= held {
		return
	}
	for _, r := range records {
		r.Key = bytes.Clone(r.Key)
		r.Value = bytes.Clone(r.Value)
		for i, h := range r.Headers {
			r.Headers[i] = kgo.RecordHeader{Key: strings.Clone(h.Key), Value: bytes.Clone(h.Value)}
		}
	}
}

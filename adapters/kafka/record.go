package kafka

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// toMessages leaves out transaction markers.
func toMessages(records []*kgo.Record) []event.Message {
	var headerCount int
	for _, r := range records {
		headerCount += len(r.Headers)
	}
	headers := make([]event.Header, 0, headerCount)
	messages := make([]event.Message, 0, len(records))
	for _, r := range records {
		if r.Attrs.IsControl() {
			continue
		}
		first := len(headers)
		for _, h := range r.Headers {
			headers = append(headers, event.Header{Name: h.Key, Value: h.Value})
		}
		messages = append(messages, event.Message{
			Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp,
			Key: r.Key, Value: r.Value, Headers: headers[first:len(headers):len(headers)],
		})
	}
	return messages
}

func toRecord(m event.Message) *kgo.Record {
	headers := make([]kgo.RecordHeader, len(m.Headers))
	for i, h := range m.Headers {
		headers[i] = kgo.RecordHeader{Key: h.Name, Value: h.Value}
	}
	return &kgo.Record{Topic: m.Topic, Timestamp: m.Timestamp, Key: m.Key, Value: m.Value, Headers: headers}
}

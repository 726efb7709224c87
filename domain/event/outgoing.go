package event

import (
	"strconv"
	"time"

	"github.com/google/uuid"
)

// dotNetTime is .NET's round-trip format, which the platform's consumers expect.
const dotNetTime = "2006-01-02T15:04:05.0000000Z"

// Outgoing is an event to publish through the outbox.
type Outgoing struct {
	// Topic may be empty, for the relay's own.
	Topic string
	// AggregateID is the record's key. Events that share it keep their order.
	AggregateID   uuid.UUID
	AggregateType string
	Version       int64
	// OccurredAt is kept to the microsecond. It must rise with Version, because
	// dimensions keep the row with the latest time. Zero means the time of Enqueue.
	OccurredAt time.Time
	// Trace may be zero, for a new trace.
	Trace   Trace
	Payload []byte
}

// Message returns the event as a record with the platform's headers. The same
// id gives the same record, so a resend is recognised as one.
func (o Outgoing) Message(id uuid.UUID) Message {
	key := []byte(o.AggregateID.String())
	at := o.OccurredAt.UTC().AppendFormat(nil, dotNetTime)
	trace := o.Trace.OrNew(id)
	headers := []Header{
		{HeaderMessageID, []byte(id.String())},
		{HeaderOccurredAt, at},
		{HeaderCreatedAt, at},
		{HeaderContractVersion, []byte("1")},
		{HeaderAggregateID, key},
		{HeaderAggregateType, []byte(o.AggregateType)},
		{HeaderVersion, strconv.AppendInt(nil, o.Version, 10)},
		{HeaderCorrelationID, []byte(trace.CorrelationID)},
		{HeaderTraceParent, []byte(trace.Parent)},
	}
	if trace.State != "" {
		headers = append(headers, Header{HeaderTraceState, []byte(trace.State)})
	}
	return Message{Topic: o.Topic, Key: key, Value: o.Payload, Headers: headers}
}

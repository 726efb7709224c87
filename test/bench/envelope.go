package bench

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"
)

const envelopeConfig = `format:
  payload: $.message
  metadata: {MessageId: $.messageId, CreatedAt: $.sentTime}
`

// inEnvelope moves a record's value and headers into an envelope like MassTransit's.
func inEnvelope(r *kgo.Record) {
	r.Value = fmt.Appendf(nil, `{"messageId":"%s","conversationId":"%s","sourceAddress":"loopback://localhost/handbook",`+
		`"messageType":["urn:message:Pin.Contracts:Upserted"],"message":%s,"sentTime":"%s","headers":{},`+
		`"host":{"machineName":"handbook-0","processName":"dotnet","processId":1,"frameworkVersion":"8.0.11"}}`,
		r.Headers[0].Value, uuid.New(), r.Value, r.Headers[1].Value)
	r.Headers = nil
}

func (l *lab) envelope(ctx context.Context) error {
	wrapping, err := l.variant(l.Binary, envelopeConfig)
	if err != nil {
		return err
	}
	wrapping.wrap = inEnvelope
	for _, stream := range []struct {
		title   string
		size    int
		prepare func(*lab, context.Context, int) (*contender, error)
	}{{"Handbook", handbookCities, (*lab).handbookBacklog}, {"Developer", developerEvents, (*lab).developerBacklog}} {
		bare, err := stream.prepare(l, ctx, l.scaled(stream.size))
		if err != nil {
			return err
		}
		wrapped, err := stream.prepare(wrapping, ctx, l.scaled(stream.size))
		if err != nil {
			return err
		}
		wrapped.name += ", with an envelope"
		if err := l.compete(ctx, stream.title+": bare events and wrapped ones", bare, wrapped); err != nil {
			return err
		}
		l.ratio("rate, wrapped to bare", wrapped.rate()/bare.rate())
	}
	return nil
}

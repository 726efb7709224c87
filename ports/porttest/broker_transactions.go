package porttest

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// TransactionFixture is a broker under test on which a producer can leave a transaction open.
type TransactionFixture struct {
	BrokerFixture
	// Begin publishes m in a transaction that stays open until commit is called.
	Begin func(m event.Message) (commit func())
}

// Transactions checks what a ports.Broker says of a producer's open transaction.
func Transactions(t *testing.T, open func(t *testing.T) TransactionFixture) {
	t.Helper()
	run(t, open, []rule[TransactionFixture]{
		{"an open transaction hides all from its first offset until it ends", openTransactionHides},
	})
}

func openTransactionHides(ctx context.Context, t *testing.T, f TransactionFixture) {
	topic := f.NewTopic(1)
	since := time.Now().Add(-time.Minute).Truncate(time.Millisecond)
	openTransactions := func() []ports.OpenTransaction {
		open, err := f.Broker.OpenTransactions(ctx, topic)
		must(t, "OpenTransactions", err)
		return open
	}
	f.publish(ctx, t, topic, 2)
	equal(t, "OpenTransactions at first", nil, openTransactions())

	commit := f.Begin(event.Message{Topic: topic, Value: []byte("in a transaction"), Timestamp: since})
	f.publish(ctx, t, topic, 3)
	bounds := f.bounds(ctx, t, topic)[0]
	equal(t, "the end of Bounds", 2, bounds.To)
	want := []ports.OpenTransaction{{Hidden: event.Span{Partition: bounds.Partition, From: 2, To: 6}, Since: since}}
	equal(t, "OpenTransactions", want, openTransactions())

	commit()
	eventually(ctx, t, "the transaction has ended", func() bool { return len(openTransactions()) == 0 })
	equal(t, "messages", 6, len(f.read(ctx, t, f.bounds(ctx, t, topic)...)))
}

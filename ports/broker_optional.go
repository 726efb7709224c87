package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// TransactionLog is a Log that can see behind open transactions. Without it, the
// events behind a hanging one do not show as lag.
type TransactionLog interface {
	// OpenTransactions returns an entry for each partition of topic that holds
	// offsets beyond its Bounds.
	OpenTransactions(ctx context.Context, topic string) ([]OpenTransaction, error)
}

// OpenTransaction is a producer's transaction that has neither committed nor aborted.
type OpenTransaction struct {
	// Hidden runs from its first offset to the partition's end. Nothing there can be
	// read until it ends, whoever wrote it.
	Hidden event.Span
	// Since is the Kafka timestamp of its first message.
	Since time.Time
}

// GroupDirectory is a Broker that can list the members of a group.
type GroupDirectory interface {
	// Members returns none for a group that does not exist.
	Members(ctx context.Context, group string) ([]Member, error)
}

// Member is one consumer in a group.
type Member struct {
	ID, ClientID, Host string
	// Partitions counts those that it holds.
	Partitions int
	// Foreign says that it belongs to a program other than pinsync.
	Foreign bool
}

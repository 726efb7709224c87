package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// ReferenceReader is a Tx that reads a save's references with no more locks than a
// rename needs. Without it, Tx.Share locks them all.
type ReferenceReader interface {
	// ReadReference is Tx.Share for a region or a city, and Tx.Read for the other kinds.
	// It waits its turn behind a FairLocker that waits for the record.
	ReadReference(ctx context.Context, key handbook.Key) ([]handbook.Record, error)
	// ReadNames is a shortcut for the usual save. If the records of refs all exist, none is
	// archived and none names another parent, it returns their names and true, having locked
	// them as ReadReference does, in key order. With false it leaves the verdict to the caller.
	ReadNames(ctx context.Context, refs handbook.References) (names handbook.Names, usual bool, err error)
}

// FairLocker is a Tx whose locks are granted in order and whose waits are limited. Saves of
// projects then cannot starve a batch, and a batch does not hold them up for long.
type FairLocker interface {
	// LimitLockWaits makes every later wait for a lock, those of the project store included,
	// end in ErrLockWait after about limit. Tx.Lock then queues ahead of later saves.
	LimitLockWaits(ctx context.Context, limit time.Duration) error
	// LockUpTo is Tx.Lock for the keys of ceilings, but it only reads a record whose stored
	// version is above its ceiling. Call LimitLockWaits first.
	LockUpTo(ctx context.Context, ceilings map[handbook.Key]int64) ([]handbook.Head, error)
}

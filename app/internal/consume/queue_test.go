package consume

import (
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// heldClaim is never revoked.
type heldClaim struct{ ports.Claim }

func (heldClaim) Revoked() bool { return false }
func (heldClaim) Commit(int64)  {}

func TestABacklogSharesOneLookUp(t *testing.T) {
	for lookedUp, want := range map[bool]int{false: 1000, true: lookUpBatch} {
		q := newQueue[int](Settings{BatchSize: 1000, FlushAfter: time.Hour})
		q.lookedUp = lookedUp
		add := func() {
			d := ports.Delivery{Claim: heldClaim{}, Messages: make([]event.Message, 1000)}
			q.add([]*part[int]{newPart(d, source.Source[int]{})}, time.Now())
		}
		add()
		first := q.take(time.Now(), false)
		if len(first) != 1 {
			t.Fatalf("looked up %t: no batch is due at the batch size", lookedUp)
		}
		for !q.full() {
			add()
		}
		q.stored(first)
		if got := 1000 * len(q.take(time.Now(), false)); got != want {
			t.Errorf("looked up %t: the next batch has %d events, want %d", lookedUp, got, want)
		}
	}
}

func TestAStreamWithASmallShareHoldsOneBatch(t *testing.T) {
	type claim struct {
		heldClaim
		partition int
	}
	for share, wantsMore := range map[int]bool{512 << 10: false, batch.MaxBytes: true} {
		q := newQueue[int](Settings{BatchSize: 1000, FlushAfter: time.Hour})
		q.maxBytes = share
		add := func(partition int) {
			messages := slices.Repeat([]event.Message{{Value: make([]byte, 400)}}, 1000)
			q.add([]*part[int]{newPart(ports.Delivery{Claim: claim{partition: partition}, Messages: messages}, source.Source[int]{})}, time.Now())
		}
		add(0)
		first := q.take(time.Now(), false)
		if q.full() == wantsMore {
			t.Errorf("share %d: reads ahead: %t", share, !q.full())
		}
		add(1)
		second := q.take(time.Now(), false)
		if (len(second) > 0) != wantsMore {
			t.Errorf("share %d: a second batch has %d parts", share, len(second))
		}
		q.stored(first)
		if len(second)+len(q.take(time.Now(), false)) != 1 {
			t.Errorf("share %d: the other partition does not follow", share)
		}
	}
}

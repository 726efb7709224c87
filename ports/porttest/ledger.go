package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func ledgerKeepsLatestWord(ctx context.Context, t *testing.T, ledger ports.Ledger) {
	type resolutions = map[event.Origin]event.Resolution
	want := func(group string, want resolutions) {
		t.Helper()
		got, err := ledger.Resolutions(ctx, group)
		must(t, "Resolutions", err)
		equal(t, "resolutions of "+group, want, got)
	}
	letter := event.Origin{Topic: "cities", Partition: 2, Offset: 1 << 40, UnixMilli: 1_740_823_200_123}
	// Each differs from letter in one field.
	topic, index, offset, timestamp := letter, letter, letter, letter
	topic.Topic, index.Partition, offset.Offset, timestamp.UnixMilli = awkwardText, 0, 0, -1

	must(t, "Resolve of nothing", ledger.Resolve(ctx, testGroup, event.Replayed, nil))
	want(testGroup, nil)

	must(t, "Resolve", ledger.Resolve(ctx, testGroup, event.Replayed, []event.Origin{letter, topic, index, offset, timestamp, letter}))
	must(t, "Resolve", ledger.Resolve(ctx, testGroup, event.Discarded, []event.Origin{letter, offset}))
	must(t, "Resolve", ledger.Resolve(ctx, testGroup, event.Corrected, []event.Origin{letter}))
	must(t, "Resolve", ledger.Resolve(ctx, otherGroup, event.Discarded, []event.Origin{letter}))
	want(testGroup, resolutions{
		letter: event.Corrected, offset: event.Discarded,
		topic: event.Replayed, index: event.Replayed, timestamp: event.Replayed,
	})
	want(otherGroup, resolutions{letter: event.Discarded})

	indexed, ok := ledger.(ports.LedgerIndex)
	if !ok {
		return
	}
	wantAmong := func(group string, want resolutions, letters ...event.Origin) {
		t.Helper()
		got, err := indexed.ResolutionsOf(ctx, group, letters)
		must(t, "ResolutionsOf", err)
		equal(t, "resolutions looked up in "+group, want, got)
	}
	wantAmong(testGroup, nil)
	wantAmong(testGroup, resolutions{topic: event.Replayed, offset: event.Discarded},
		offset, topic, offset, event.Origin{Topic: "\xff"}, event.Origin{Topic: "\x00"})
	wantAmong(otherGroup, resolutions{letter: event.Discarded}, letter, topic, index, offset, timestamp)
}

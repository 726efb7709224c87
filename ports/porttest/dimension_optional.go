package porttest

import (
	"context"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// dimensionAs skips the test if store lacks the optional interface.
func dimensionAs[I any](t *testing.T, store developerStore) I {
	t.Helper()
	able, ok := store.(I)
	if !ok {
		t.Skipf("the store is no %s", reflect.TypeFor[I]())
	}
	return able
}

func lastPositionWins(ctx context.Context, t *testing.T, store developerStore) {
	keeper := dimensionAs[ports.PositionStore](t, store)
	want := func(group string, want event.Positions) {
		t.Helper()
		got, err := keeper.Positions(ctx, group)
		must(t, "Positions", err)
		for partition, at := range got {
			if at == 0 { // which a missing one also means
				delete(got, partition)
			}
		}
		equal(t, "positions of "+group, want, got)
	}
	first := event.Partition{Topic: "developers", TopicID: numberedID(1)}
	topic, id, index := first, first, first
	topic.Topic, id.TopicID, index.Index = awkwardText, numberedID(2), 1

	must(t, "SavePositions of nothing", keeper.SavePositions(ctx, testGroup, nil))
	want(testGroup, nil)

	must(t, "SavePositions", keeper.SavePositions(ctx, testGroup, event.Positions{first: 10, topic: 20, id: 30, index: 40}))
	must(t, "SavePositions", keeper.SavePositions(ctx, testGroup, event.Positions{first: 1 << 40, id: 3, index: 0}))
	must(t, "SavePositions", keeper.SavePositions(ctx, awkwardText, event.Positions{first: 7}))
	want(testGroup, event.Positions{first: 1 << 40, topic: 20, id: 3})
	want(awkwardText, event.Positions{first: 7})
}

func indexFindsExactLetters(ctx context.Context, t *testing.T, store developerStore) {
	type resolutions = map[event.Origin]event.Resolution
	index := dimensionAs[ports.LedgerIndex](t, store)
	want := func(want resolutions, letters ...event.Origin) {
		t.Helper()
		got, err := index.ResolutionsOf(ctx, testGroup, letters)
		must(t, "ResolutionsOf", err)
		equal(t, "ResolutionsOf", want, got)
	}
	letter := event.Origin{Topic: awkwardText, Partition: -1, Offset: math.MaxInt64, UnixMilli: -1}
	topic, timestamp, foreign := letter, letter, letter
	topic.Topic, timestamp.UnixMilli, foreign.Partition = "developers", 1, 2
	must(t, "Resolve", store.Resolve(ctx, testGroup, event.Replayed, []event.Origin{letter, topic}))
	must(t, "Resolve", store.Resolve(ctx, testGroup, event.Discarded, []event.Origin{letter}))
	must(t, "Resolve", store.Resolve(ctx, otherGroup, event.Corrected, []event.Origin{letter, foreign}))
	want(nil)
	want(resolutions{letter: event.Discarded}, letter)
	want(resolutions{letter: event.Discarded}, letter, timestamp, foreign, letter)

	many, resolved := make([]event.Origin, 12_001), resolutions{}
	for i := range many {
		many[i] = event.Origin{Topic: "developers", Partition: int32(i % 3), Offset: math.MaxInt64 - int64(i)}
		resolved[many[i]] = event.Replayed
	}
	must(t, "Resolve", store.Resolve(ctx, testGroup, event.Replayed, many))
	want(resolved, many...)
}

func digestCoversColumns(ctx context.Context, t *testing.T, store developerStore) {
	mapper := dimensionAs[ports.RowMapper[dimension.Developer]](t, store)
	seen := map[uint64]string{}
	for name, change := range map[string]func(*dimension.Developer){
		"nothing":       func(*dimension.Developer) {},
		"the key":       func(d *dimension.Developer) { d.ID = numberedID(2) },
		"the name":      func(d *dimension.Developer) { d.Name = awkwardText },
		"NULL to empty": func(d *dimension.Developer) { d.LegalName = new("") },
		"a border":      func(d *dimension.Developer) { d.Name, d.LegalName = "Na", new("me") },
		"the status":    func(d *dimension.Developer) { d.Status = dimension.Hidden },
		"NULL to zero":  func(d *dimension.Developer) { d.LogoFileID = new(dimension.Key{}) },
		"the version":   func(d *dimension.Developer) { d.SourceVersion++ },
	} {
		row := developer(1, 1, "Name")
		change(&row)
		digest := mapper.Digest(&row)
		if other, taken := seen[digest]; taken {
			t.Errorf("changing %s and changing %s give one digest", name, other)
		}
		seen[digest] = name

		row.UpsertedAt = row.UpsertedAt.Add(time.Duration(len(seen)) * time.Hour)
		insertEach(ctx, t, store, row)
		stored, err := store.Latest(ctx, row.ID)
		must(t, "Latest", err)
		if len(stored) != 1 || mapper.Digest(&stored[0]) != digest {
			t.Errorf("after changing %s, the row reads back with another digest: %v", name, stored)
		}
	}
}

func newStampWins(ctx context.Context, t *testing.T, store developerStore) {
	mapper := dimensionAs[ports.RowMapper[dimension.Developer]](t, store)
	stored, mended := developer(1, 9, "Stored"), developer(1, 1, "Mended")
	mapper.Restamp(&mended, stored.UpsertedAt)
	insertEach(ctx, t, store, mended, stored)
	wantLatest(ctx, t, store, mended)
}

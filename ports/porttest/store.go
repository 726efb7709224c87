package porttest

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// storeRules are those of a ports.Store, for either sort.
func storeRules[S ports.Store]() []rule[S] {
	of := func(check func(context.Context, *testing.T, ports.Store)) func(context.Context, *testing.T, S) {
		return func(ctx context.Context, t *testing.T, store S) { check(ctx, t, store) }
	}
	return []rule[S]{
		{"a migrated store passes its check", of(migratedStorePasses)},
		{"the last position of each partition is kept", of(lastPositionWins)},
		{"the ledger keeps every field of every kind", of(ledgerKeepsEveryKind)},
		{"the ledger keeps the latest entry of each key", of(ledgerKeepsLatestEntry)},
		{"the ledger finds exactly the ranges asked for", of(ledgerFindsRanges)},
		{"the description has a place, and does not change", of(descriptionHasAPlace)},
		{"every field of a definition's record is kept", of(recordsAreKept)},
		{"only the next revision of a record is stored", of(onlyTheNextRevisionIsStored)},
		{"those who define at once agree on one record", of(racersAgreeOnOneRecord)},
	}
}

func migratedStorePasses(ctx context.Context, t *testing.T, store ports.Store) {
	must(t, "CheckShape", store.CheckShape(ctx))
	warnings, err := store.Warnings(ctx)
	must(t, "Warnings", err)
	equal(t, "Warnings", nil, warnings)
}

func lastPositionWins(ctx context.Context, t *testing.T, store ports.Store) {
	first := event.Partition{Topic: "developers", TopicID: numberedID(1)}
	// Each differs from first in one field.
	topic, id, index := first, first, first
	topic.Topic = awkwardText
	id.TopicID = numberedID(2)
	index.Index = 1

	must(t, "SavePositions of nothing", store.SavePositions(ctx, testGroup, nil))
	wantPositions(ctx, t, store, testGroup, nil)
	must(t, "SavePositions", store.SavePositions(ctx, testGroup, event.Positions{first: 10, topic: 20, id: 30, index: 40}))
	must(t, "SavePositions", store.SavePositions(ctx, testGroup, event.Positions{first: 1 << 40, id: 3, index: 0}))
	must(t, "SavePositions", store.SavePositions(ctx, awkwardText, event.Positions{first: 7}))
	wantPositions(ctx, t, store, testGroup, event.Positions{first: 1 << 40, topic: 20, id: 3})
	wantPositions(ctx, t, store, awkwardText, event.Positions{first: 7})
}

// sameEntries compares entries in any order. Each must be there once.
func sameEntries(t *testing.T, what string, want, got []ledger.Entry) {
	t.Helper()
	count := func(entries []ledger.Entry) map[ledger.Entry]int {
		counts := map[ledger.Entry]int{}
		for _, entry := range entries {
			counts[entry]++
		}
		return counts
	}
	equal(t, what, count(want), count(got))
}

func wantEntries(ctx context.Context, t *testing.T, store ports.Ledger, group string, kind ledger.Kind, want ...ledger.Entry) {
	t.Helper()
	got, err := store.Entries(ctx, group, kind)
	must(t, "Entries", err)
	sameEntries(t, fmt.Sprintf("the %s entries of %q", kind, group), want, got)
}

func ledgerKeepsEveryKind(ctx context.Context, t *testing.T, store ports.Store) {
	origin := event.Origin{Topic: awkwardText, Partition: 2, Offset: 1 << 40, UnixMilli: 1_740_823_200_123}
	span := event.Span{Partition: event.Partition{Topic: awkwardText, TopicID: numberedID(1), Index: 2}, From: 1 << 40, To: 1 << 41}
	recreated := span
	recreated.Partition.TopicID = numberedID(2)
	byKind := map[ledger.Kind][]ledger.Entry{
		ledger.Letter:     {ledger.Resolve(origin, event.Superseded)},
		ledger.Overruled:  {ledger.Overrule(origin)},
		ledger.Skip:       {ledger.SkipEvent(origin)},
		ledger.Correction: {ledger.Correct(numberedID(1), -1), ledger.Correct(numberedID(1), math.MaxInt64), ledger.Correct(numberedID(2), -1)},
		ledger.Start:      {ledger.StartAt(span, 0), ledger.StartAt(recreated, 0)},
		ledger.Loss:       {ledger.Lose(span), ledger.Accept(recreated)},
		ledger.Straggler:  {ledger.Straggle(origin, false)},
	}
	must(t, "Record of nothing", store.Record(ctx, awkwardText, nil))
	must(t, "Record", store.Record(ctx, awkwardText, slices.Concat(slices.Collect(maps.Values(byKind))...)))
	for _, kind := range ledger.Kinds() {
		wantEntries(ctx, t, store, awkwardText, kind, byKind[kind]...)
		wantEntries(ctx, t, store, testGroup, kind)
	}
}

func ledgerKeepsLatestEntry(ctx context.Context, t *testing.T, store ports.Store) {
	letter := event.Origin{Topic: "cities", Partition: 2, Offset: 1 << 40, UnixMilli: 1_740_823_200_123}
	// Each differs from letter in one field.
	topic, index, offset, timestamp := letter, letter, letter, letter
	topic.Topic = awkwardText
	index.Partition = 0
	offset.Offset = 0
	timestamp.UnixMilli = -1
	resolved := func(how event.Resolution, letters ...event.Origin) (entries []ledger.Entry) {
		for _, origin := range letters {
			entries = append(entries, ledger.Resolve(origin, how))
		}
		return entries
	}

	must(t, "Record", store.Record(ctx, testGroup, resolved(event.Replayed, letter, topic, index, offset, timestamp, letter)))
	must(t, "Record", store.Record(ctx, testGroup, resolved(event.Discarded, letter, offset)))
	must(t, "Record", store.Record(ctx, testGroup, resolved(event.Corrected, letter)))
	must(t, "Record", store.Record(ctx, otherGroup, resolved(event.Discarded, letter)))
	wantEntries(ctx, t, store, testGroup, ledger.Letter,
		slices.Concat(resolved(event.Corrected, letter), resolved(event.Discarded, offset), resolved(event.Replayed, topic, index, timestamp))...)
	wantEntries(ctx, t, store, otherGroup, ledger.Letter, resolved(event.Discarded, letter)...)

	span := event.Span{Partition: partition(0), From: 5, To: 9}
	wider := event.Span{Partition: partition(0), From: 5, To: 12}
	for _, loss := range []ledger.Entry{ledger.Lose(span), ledger.Accept(span), ledger.Lose(wider)} {
		must(t, "Record", store.Record(ctx, testGroup, []ledger.Entry{loss}))
		wantEntries(ctx, t, store, testGroup, ledger.Loss, loss)
	}
}

func ledgerFindsRanges(ctx context.Context, t *testing.T, store ports.Store) {
	want := func(ranges []ledger.Range, want ...ledger.Entry) {
		t.Helper()
		got, err := store.EntriesIn(ctx, testGroup, ranges, ledger.Letter)
		must(t, "EntriesIn", err)
		sameEntries(t, "EntriesIn", want, got)
	}
	at := func(topic string, partition int32, offset int64) ledger.Entry {
		return ledger.Resolve(event.Origin{Topic: topic, Partition: partition, Offset: offset, UnixMilli: 1}, event.Discarded)
	}
	first, last, stray := at("cities", 0, 5), at("cities", 0, 7), at(awkwardText, -1, math.MaxInt64)
	must(t, "Record", store.Record(ctx, testGroup, []ledger.Entry{
		first, last, stray, at("cities", 0, 4), at("cities", 0, 8), at("cities", 1, 6), at("regions", 0, 6), ledger.SkipEvent(first.Origin),
	}))
	must(t, "Record", store.Record(ctx, otherGroup, []ledger.Entry{at("cities", 0, 6)}))

	want(nil)
	want([]ledger.Range{{Topic: "cities", First: 5, Last: 7}}, first, last)
	// A letter's topic comes from a header.
	want([]ledger.Range{
		{Topic: awkwardText, Partition: -1, First: math.MinInt64, Last: math.MaxInt64},
		{Topic: "\xff", Last: 9}, {Topic: "\x00", Last: 9}, {Topic: strings.Repeat("long", 100_000), Last: 9},
	}, stray)

	var (
		many    []ledger.Entry
		origins []event.Origin
	)
	for i := range 5000 {
		many = append(many, at("developers", int32(i%3), math.MaxInt64-int64(i)*100))
		origins = append(origins, many[i].Origin)
	}
	must(t, "Record", store.Record(ctx, testGroup, many))
	want(ledger.RangesOf(origins), many...)
}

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

func count[T comparable](values []T) map[T]int {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}

// sameEntries compares entries in any order. Each must be there once.
func sameEntries(t *testing.T, what string, want, got []ledger.Entry) {
	t.Helper()
	equal(t, what, count(want), count(got))
}

func wantEntries(ctx context.Context, t *testing.T, store ports.Ledger, group string, kind ledger.Kind, want ...ledger.Entry) {
	t.Helper()
	got, err := store.Entries(ctx, group, kind)
	must(t, "Entries", err)
	sameEntries(t, fmt.Sprintf("the %s entries of %q", kind, group), want, got)
}

// entriesOfEveryKind returns entries that between them use every field.
func entriesOfEveryKind() map[ledger.Kind][]ledger.Entry {
	origin := event.Origin{Topic: awkwardText, Partition: 2, Offset: 1 << 40, UnixMilli: 1_740_823_200_123}
	unresolved := origin
	unresolved.UnixMilli++
	span := event.Span{Partition: event.Partition{Topic: awkwardText, TopicID: numberedID(1), Index: 2}, From: 1 << 40, To: 1 << 41}
	recreated := span
	recreated.Partition.TopicID = numberedID(2)
	frontier := ledger.Key{Kind: ledger.Frontier, Origin: event.Origin{Topic: awkwardText, Partition: 2}, TopicID: numberedID(1)}
	return map[ledger.Kind][]ledger.Entry{
		ledger.Letter:     {ledger.Resolve(origin, event.Superseded), ledger.Resolve(unresolved, "")},
		ledger.Overruled:  {ledger.Overrule(origin)},
		ledger.Skip:       {ledger.SkipEvent(origin)},
		ledger.Correction: {ledger.Correct(origin, numberedID(1), -1), ledger.Correct(origin, numberedID(1), math.MaxInt64), ledger.Correct(origin, numberedID(2), -1)},
		ledger.Start:      {ledger.StartAt(span, 0), ledger.StartAt(recreated, 0)},
		ledger.Loss:       {ledger.Lose(span), ledger.Accept(recreated)},
		ledger.Straggler:  {ledger.Straggle(span)},
		ledger.Bookmark:   {ledger.BookmarkAt(span.Partition, span.To)},
		ledger.Frontier:   {{Key: frontier, End: 1_740_823_200_123_456_789}},
		ledger.Census:     {{Key: ledger.Key{Kind: ledger.Census}, End: 1 << 40}},
	}
}

func flatten(byKind map[ledger.Kind][]ledger.Entry) []ledger.Entry {
	return slices.Concat(slices.Collect(maps.Values(byKind))...)
}

func ledgerKeepsEveryKind(ctx context.Context, t *testing.T, store ports.Store) {
	byKind := entriesOfEveryKind()
	must(t, "Record of nothing", store.Record(ctx, awkwardText, nil))
	must(t, "Record", store.Record(ctx, awkwardText, flatten(byKind)))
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

func ledgerFindsKinds(ctx context.Context, t *testing.T, store ports.Store) {
	byKind := entriesOfEveryKind()
	must(t, "Record", store.Record(ctx, testGroup, flatten(byKind)))
	ranges := []ledger.Range{{Topic: awkwardText, Partition: 2, Last: math.MaxInt64}}
	got, err := store.EntriesIn(ctx, testGroup, ranges, ledger.Letter, ledger.Skip, ledger.Frontier)
	must(t, "EntriesIn", err)
	sameEntries(t, "EntriesIn", slices.Concat(byKind[ledger.Letter], byKind[ledger.Skip], byKind[ledger.Frontier]), got)
	got, err = store.EntriesIn(ctx, testGroup, ranges)
	must(t, "EntriesIn of no kind", err)
	sameEntries(t, "EntriesIn of no kind", nil, got)
}

func ledgerFindsExtents(ctx context.Context, t *testing.T, store ports.Store) {
	at := func(topic string, partition int32, offset int64) event.Origin {
		return event.Origin{Topic: topic, Partition: partition, Offset: offset, UnixMilli: 1}
	}
	want := func(ranges []ledger.Range, kinds []ledger.Kind, want ...ledger.Range) {
		t.Helper()
		got, err := store.Extents(ctx, testGroup, ranges, kinds...)
		must(t, "Extents", err)
		equal(t, "Extents", count(want), count(got))
	}
	must(t, "Record", store.Record(ctx, testGroup, []ledger.Entry{
		ledger.SkipEvent(at("cities", 0, 2)), ledger.SkipEvent(at("cities", 0, 5)), ledger.SkipEvent(at("cities", 0, 6)),
		ledger.Overrule(at("cities", 0, 8)), {Key: ledger.Key{Kind: ledger.Straggler, Origin: at("cities", 0, 9)}}, ledger.Overrule(at("cities", 0, 11)),
		ledger.SkipEvent(at("cities", 1, 0)), ledger.Overrule(at(awkwardText, 0, math.MaxInt64)),
	}))
	must(t, "Record", store.Record(ctx, otherGroup, []ledger.Entry{ledger.SkipEvent(at("cities", 0, 4))}))

	both := []ledger.Kind{ledger.Skip, ledger.Overruled}
	ranges := []ledger.Range{
		{Topic: "cities", First: 3, Last: 10},
		{Topic: "cities", Partition: 1},
		{Topic: "cities", Partition: 2, Last: math.MaxInt64},
		{Topic: awkwardText, Last: math.MaxInt64},
	}
	want(nil, both)
	want(ranges, nil)
	want(ranges, []ledger.Kind{ledger.Letter})
	want(ranges, []ledger.Kind{ledger.Skip}, ledger.Range{Topic: "cities", First: 5, Last: 6}, ranges[1])
	want(ranges, both,
		ledger.Range{Topic: "cities", First: 5, Last: 8}, ranges[1], ledger.Range{Topic: awkwardText, First: math.MaxInt64, Last: math.MaxInt64})
}

func ledgerForgets(ctx context.Context, t *testing.T, store ports.Store) {
	byKind := entriesOfEveryKind()
	must(t, "Record", store.Record(ctx, testGroup, flatten(byKind)))
	must(t, "Record", store.Record(ctx, otherGroup, flatten(byKind)))
	must(t, "Forget of nothing", store.Forget(ctx, testGroup, nil))

	// The first of each kind goes. Most of the others differ from it in one field.
	keys := []ledger.Key{ledger.SkipEvent(event.Origin{Topic: "never recorded"}).Key, byKind[ledger.Letter][0].Key}
	for _, kind := range ledger.Kinds() {
		if kind != ledger.Skip {
			keys = append(keys, byKind[kind][0].Key)
		}
	}
	must(t, "Forget", store.Forget(ctx, testGroup, keys))
	for _, kind := range ledger.Kinds() {
		left := slices.DeleteFunc(slices.Clone(byKind[kind]), func(e ledger.Entry) bool { return slices.Contains(keys, e.Key) })
		wantEntries(ctx, t, store, testGroup, kind, left...)
		wantEntries(ctx, t, store, otherGroup, kind, byKind[kind]...)
	}
}

func ledgerRecordsAgain(ctx context.Context, t *testing.T, store ports.Store) {
	var (
		entries []ledger.Entry
		keys    []ledger.Key
	)
	for i := range int64(2000) {
		entries = append(entries, ledger.Resolve(event.Origin{Topic: "cities", Offset: i, UnixMilli: 1}, event.Discarded))
		keys = append(keys, entries[i].Key)
	}
	whole := []ledger.Range{{Topic: "cities", Last: math.MaxInt64}}
	for range 2 {
		must(t, "Record", store.Record(ctx, testGroup, entries))
		wantEntries(ctx, t, store, testGroup, ledger.Letter, entries...)

		must(t, "Forget", store.Forget(ctx, testGroup, keys[1:]))
		got, err := store.EntriesIn(ctx, testGroup, whole, ledger.Letter)
		must(t, "EntriesIn", err)
		sameEntries(t, "EntriesIn", entries[:1], got)
		extents, err := store.Extents(ctx, testGroup, whole, ledger.Letter)
		must(t, "Extents", err)
		equal(t, "Extents", []ledger.Range{{Topic: "cities"}}, extents)
	}
}

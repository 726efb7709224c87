package porttest

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

func digestCoversColumns(ctx context.Context, t *testing.T, store developerStore) {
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
		digest := store.Digest(&row, store.Omitted(&row))
		if other, taken := seen[digest]; taken {
			t.Errorf("changing %s and changing %s give one digest", name, other)
		}
		seen[digest] = name

		row.UpsertedAt = row.UpsertedAt.Add(time.Duration(len(seen)) * time.Hour)
		insertEach(ctx, t, store, row)
		stored, err := store.Latest(ctx, row.ID)
		must(t, "Latest", err)
		if len(stored) != 1 || store.Digest(&stored[0], 0) != digest {
			t.Errorf("after changing %s, the row reads back with another digest: %v", name, stored)
		}
	}
}

func fieldsShowContent(ctx context.Context, t *testing.T, store developerStore) {
	insertEach(ctx, t, store, developer(1, 1, "Old"))
	stored, err := store.Latest(ctx, numberedID(1))
	must(t, "Latest", err)
	other := developer(2, 2, "New")
	other.LegalName = new("")
	want := []audit.Change{{Field: "Name", From: `"Old"`, To: `"New"`}, {Field: "LegalName", From: "null", To: `""`}}
	equal(t, "the changes", want, audit.Diff(store.Fields(&stored[0], 0), store.Fields(&other, 0)))
}

func laterTimeWins(ctx context.Context, t *testing.T, store developerStore) {
	schema, err := store.Schema(ctx)
	must(t, "Schema", err)
	stored, mended := developer(1, 9, "Stored"), developer(1, 1, "Mended")
	store.SetTime(&mended, schema.Round(stored.UpsertedAt).Add(schema.Rule().Tick))
	insertEach(ctx, t, store, mended, stored)
	wantLatest(ctx, t, store, mended)
}

// DimensionRefusals checks a ports.DimensionStore whose table has a constraint against the Name "Bad".
func DimensionRefusals(t *testing.T, open func(t *testing.T) ports.DimensionStore[dimension.Developer]) {
	t.Helper()
	run(t, open, []rule[developerStore]{
		{"Insert refuses a row as a defect", insertRefuses},
		{"Screen names every refused row and stores none", screenNamesRefusedRows},
	})
}

func insertRefuses(ctx context.Context, t *testing.T, store developerStore) {
	wantDefect(t, "Insert", store.Insert(ctx, []dimension.Developer{developer(1, 1, "Good"), developer(2, 1, refusedName)}))
	stored, err := store.Latest(ctx, numberedID(2))
	must(t, "Latest", err)
	equal(t, "the refused row", nil, stored)
}

func screenNamesRefusedRows(ctx context.Context, t *testing.T, store developerStore) {
	defects, err := store.Screen(ctx, []dimension.Developer{
		developer(1, 1, refusedName), developer(1, 2, "Good"), developer(2, 1, "Good"), developer(3, 1, refusedName),
	})
	must(t, "Screen", err)
	equal(t, "the rows that Screen names", []int{0, 3}, slices.Sorted(maps.Keys(defects)))
	wantLatest(ctx, t, store)
}

type recordStore = ports.DimensionStore[dimension.Record]

// DeclaredDimension checks the table of a declared dimension. Its UpsertedAt is a DateTime64(3), and its
// other columns are the Strings Name and Label. The DEFAULT of Label is computed from Name.
func DeclaredDimension(t *testing.T, open func(t *testing.T) ports.DimensionStore[dimension.Record]) {
	t.Helper()
	run(t, open, slices.Concat(storeRules[recordStore](), []rule[recordStore]{
		{"a record reads back with the time that the schema says", recordReadsBack},
		{"an omitted column counts only as holding its default", omittedColumnHoldsDefault},
		{"a column is filled once it holds a value, unless the server computes it", filledColumnsAreNamed},
	}))
}

// labelled returns a record whose event gives Label, or leaves it out if it is empty.
func labelled(ctx context.Context, t *testing.T, store recordStore, label string) dimension.Record {
	t.Helper()
	schema, err := store.Schema(ctx)
	must(t, "Schema", err)
	if len(schema.Columns) != 2 || schema.Columns[1].Computed == 0 {
		t.Fatalf("the schema has the columns %+v, want Name and a computed Label", schema.Columns)
	}
	row := dimension.Record{ID: numberedID(1), SourceVersion: 1, UpsertedAt: time.Date(2025, 3, 1, 10, 0, 0, 123_456_789, time.UTC)}
	row.Cells, _ = schema.Columns[0].Type.AppendText(nil, awkwardText)
	row.Cells, _ = schema.Columns[1].Type.AppendText(row.Cells, label)
	if label == "" {
		row.Omitted = schema.Columns[1].Computed
	}
	return row
}

// readBack inserts row, and returns it as Latest and as Scan give it.
func readBack(ctx context.Context, t *testing.T, store recordStore, row dimension.Record) []dimension.Record {
	t.Helper()
	must(t, "Insert", store.Insert(ctx, []dimension.Record{row}))
	rows, err := store.Latest(ctx, row.ID)
	must(t, "Latest", err)
	must(t, "Scan", store.Scan(ctx, dimension.Shard{}, func(page []dimension.Record) error {
		rows = append(rows, page...)
		return nil
	}))
	equal(t, "rows of Latest and Scan", 2, len(rows))
	return rows
}

func recordReadsBack(ctx context.Context, t *testing.T, store recordStore) {
	row := labelled(ctx, t, store, "Given")
	schema, err := store.Schema(ctx)
	must(t, "Schema", err)
	for _, stored := range readBack(ctx, t, store, row) {
		equal(t, "the values", []any{awkwardText, "Given"}, schema.Values(stored))
		equal(t, "the time", row.UpsertedAt.Truncate(time.Millisecond), stored.UpsertedAt)
		equal(t, "the time that the schema rounds to", stored.UpsertedAt, schema.Round(row.UpsertedAt))
		equal(t, "the digest", store.Digest(&row, 0), store.Digest(&stored, 0))
		stamps, err := store.Stamps(ctx, []dimension.Key{row.ID})
		must(t, "Stamps", err)
		equal(t, "Stamps", dimension.Stamps{row.ID: stored.Stamp()}, stamps)
	}
}

func omittedColumnHoldsDefault(ctx context.Context, t *testing.T, store recordStore) {
	bare := labelled(ctx, t, store, "")
	omitted := store.Omitted(&bare)
	equal(t, "Omitted", bare.Omitted, omitted)
	want := store.Digest(&bare, omitted)
	for _, stored := range readBack(ctx, t, store, bare) {
		equal(t, "Omitted of a stored row", 0, store.Omitted(&stored))
		equal(t, "the digest of the row with its default", want, store.Digest(&stored, omitted))
		equal(t, "its fields", []audit.Field{{Name: "Name", Value: audit.ValueOf(awkwardText)}, {Name: "Label"}}, store.Fields(&stored, omitted))
	}
	for _, stored := range readBack(ctx, t, store, labelled(ctx, t, store, "Given")) {
		if store.Digest(&stored, omitted) == want {
			t.Error("a row with a Label of its own has the digest of one with the default")
		}
		equal(t, "how it differs", []audit.Change{{Field: "Label", From: `"Given"`}}, audit.Diff(store.Fields(&stored, omitted), store.Fields(&bare, omitted)))
	}
}

func filledColumnsAreNamed(ctx context.Context, t *testing.T, store recordStore) {
	wantFilled := func(what string, want ...string) {
		t.Helper()
		filled, err := store.FilledColumns(ctx)
		must(t, "FilledColumns", err)
		equal(t, "FilledColumns "+what, want, filled)
	}
	wantFilled("of an empty table")

	bare := labelled(ctx, t, store, "")
	equal(t, "Fills of a row with no Label", []string{"Name"}, store.Fills(&bare))
	given := labelled(ctx, t, store, "Given")
	equal(t, "Fills of a row with a Label", []string{"Name", "Label"}, store.Fills(&given))
	must(t, "Insert", store.Insert(ctx, []dimension.Record{given}))
	wantFilled("with that row", "Name")
}

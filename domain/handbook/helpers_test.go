package handbook_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func record(kind handbook.Kind, id, version int64, name string) handbook.Record {
	return handbook.Record{Kind: kind, ID: id, Version: version, Name: name}
}

func city(version int64, name string) handbook.Record { return record(handbook.City, 1, version, name) }

func offer(r handbook.Record, messageID string) handbook.Event {
	return handbook.Event{Record: &r, Mark: handbook.MarkOf(r.Kind, messageID)}
}

func unmarked(records ...handbook.Record) []handbook.Event {
	var events []handbook.Event
	for _, r := range records {
		events = append(events, offer(r, ""))
	}
	return events
}

func heads(records ...handbook.Record) []handbook.Head {
	var stored []handbook.Head
	for _, r := range records {
		stored = append(stored, r.Head())
	}
	return stored
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

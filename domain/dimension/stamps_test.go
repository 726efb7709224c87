package dimension_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestOnlyAGreaterStampReplacesTheStoredOne(t *testing.T) {
	at := time.Unix(100, 0)
	known := dimension.Key{1}
	stored := dimension.StampsOf([]dimension.Developer{{ID: known, UpsertedAt: at, SourceVersion: 5}})
	for name, test := range map[string]struct {
		key     dimension.Key
		offered dimension.Stamp
		want    event.Outcome
	}{
		"a new entity":                  {dimension.Key{2}, dimension.Stamp{}, event.Applied},
		"the same stamp":                {known, dimension.Stamp{UpsertedAt: at, SourceVersion: 5}, event.Stale},
		"a higher version at that time": {known, dimension.Stamp{UpsertedAt: at, SourceVersion: 6}, event.Applied},
		"a higher version, but earlier": {known, dimension.Stamp{UpsertedAt: at.Add(-1), SourceVersion: 6}, event.Stale},
		"a lower version, but later":    {known, dimension.Stamp{UpsertedAt: at.Add(1), SourceVersion: 4}, event.Applied},
	} {
		if got := stored.Outcome(test.key, test.offered); got != test.want {
			t.Errorf("%s: got outcome %d, want %d", name, got, test.want)
		}
	}
}

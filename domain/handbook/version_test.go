package handbook_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const maxTicks = 3_155_378_975_999_999_999 // DateTime.MaxValue.Ticks

func versionAt(t *testing.T, text string) int64 {
	t.Helper()
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		t.Fatal(err)
	}
	return handbook.VersionAt(at)
}

func TestARegionsVersionIsItsDotNetTicks(t *testing.T) {
	for text, want := range map[string]int64{
		"0001-01-01T00:00:00Z":           0,
		"0001-01-01T00:00:00.0000001Z":   1,
		"1969-12-31T23:59:59.9999999Z":   621_355_967_999_999_999,
		"1970-01-01T00:00:00Z":           621_355_968_000_000_000,
		"1970-01-01T03:00:00+03:00":      621_355_968_000_000_000,
		"1970-01-01T00:00:00.000000199Z": 621_355_968_000_000_001,
		"9999-12-31T23:59:59.9999999Z":   maxTicks,
	} {
		equal(t, text, versionAt(t, text), want)
	}
}

func TestTicksSurviveTheTripThroughATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ticks := []int64{-1, 0, 1, maxTicks} // year 1 in a zone east of UTC is negative
	for range 10_000 {
		ticks = append(ticks, random.Int64N(maxTicks))
	}
	for _, want := range ticks {
		at := handbook.Record{Version: want}.LastEventAt()
		if got := handbook.VersionAt(at); got != want || at.Location() != time.UTC {
			t.Fatalf("%d ticks became %s and then %d", want, at, got)
		}
	}
}

func TestHR2_RegionsAreComparedTo100Nanoseconds(t *testing.T) {
	first := record(handbook.Region, 1, versionAt(t, "2025-03-01T10:00:00.7213317Z"), "Old")
	renamed := record(handbook.Region, 1, versionAt(t, "2025-03-01T10:00:00.7213319Z"), "New")
	events := []handbook.Event{offer(first, "a"), offer(first, "b"), offer(renamed, "c"), offer(first, "d")}

	plan := handbook.Inbox{}.Plan(events, nil, handbook.Newer)
	equal(t, "outcomes", plan.Outcomes, []event.Outcome{event.Applied, event.Stale, event.Applied, event.Stale})
	equal(t, "inserts", plan.Inserts, []handbook.Record{renamed})
}

package app_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// histories draws from so few ids, versions and MessageIds that redeliveries,
// reorderings and reused ids are all common.
func histories() *rapid.Generator[[]event.Message] {
	events := rapid.Custom(func(t *rapid.T) event.Message {
		build := rapid.SampledFrom([]func(int64, string, int64, ...string) event.Message{city, city, region}).Draw(t, "kind")
		return build(
			rapid.SampledFrom([]int64{7, 8, 16}).Draw(t, "id"),
			rapid.SampledFrom([]string{"A", "B", "C", "Kazan", "Tatarstan", " "}).Draw(t, "name"),
			rapid.Int64Range(1, 12).Draw(t, "version"),
			"MessageId", rapid.StringMatching("[a-h]?").Draw(t, "MessageId"),
		)
	})
	return rapid.Custom(func(t *rapid.T) []event.Message {
		history := rapid.SliceOfN(events, 10, 30).Draw(t, "events")
		again := rapid.SliceOfN(rapid.SampledFrom(history), 0, 10).Draw(t, "redelivered")
		return rapid.Permutation(append(history, again...)).Draw(t, "order")
	})
}

type ending struct {
	Records  []handbook.Record
	Projects []string
	Outcomes event.Tally
	Letters  int
}

func endingOf(t *testing.T, history []event.Message, batchSize int) (end ending) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.addProject(2, 8, "Bugulma")
		w.run(w.handbook(app.HandbookConfig{BatchSize: batchSize}))
		w.send(history...)
		w.equal("offsets", w.committed(cities)+w.committed(regions), len(history))

		end = ending{
			Records:  append(w.records(handbook.Region), w.records(handbook.City)...),
			Outcomes: w.tally(), Letters: len(w.letters(handbookLetters)),
		}
		for _, p := range []project.Project{w.project(1), w.project(2)} {
			end.Projects = append(end.Projects, p.RegionName, p.CityName)
		}
	})
	return end
}

func TestAnyBatchSizeEndsAsOneByOneDoes(t *testing.T) {
	for seed := range 100 {
		history := histories().Example(seed)
		want := endingOf(t, history, 1)
		for _, size := range []int{2 + seed%5, 7 + seed%13, 100} {
			if diff := cmp.Diff(want, endingOf(t, history, size)); diff != "" {
				t.Fatalf("seed %d (-one by one +in batches of %d):\n%s", seed, size, diff)
			}
		}
	}
}

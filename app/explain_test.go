package app_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

type explainer interface {
	Explain(ctx context.Context, kind, id string, progress app.Progress) (app.Explanation, error)
}

func (w *world) explain(stream explainer, kind, id string) app.Explanation {
	w.Helper()
	explanation, err := stream.Explain(w.Context(), kind, id, nil)
	w.must(err)
	return explanation
}

// fates returns each event as "offset fate", followed by its letter's state and code.
func fates(x app.Explanation) (all []string) {
	for _, step := range x.Events {
		text := fmt.Sprint(step.Origin.Offset, " ", step.Fate, " ", step.Letter)
		if step.Defect != nil {
			text += " " + string(step.Defect.Code)
		}
		all = append(all, strings.TrimSpace(text))
	}
	return all
}

func TestExplainShowsARowAndWhatBecameOfEachOfItsEvents(t *testing.T) {
	inWorld(t, func(w *world) {
		renamed := city(1, "Omsk", 3, "MessageId", "b")
		storedAt := time.Now()
		stream := w.synced(
			city(1, "Omsq", 1, "MessageId", "a"), city(2, "Perm", 1), renamed, renamed, city(1, "Old", 2), city(1, "Bad", 4),
			event.Message{Topic: cities, Key: []byte("1"), Value: []byte("not JSON")}, event.Message{Topic: cities, Key: []byte("1")},
			region(1, "Altai", 1),
		)
		w.send(city(1, "Next", 5))

		x := w.explain(stream, "city", " 1")
		w.equal("fates", fates(x), []string{
			"0 replaced", "2 stored", "3 duplicate", "4 stale", "5 dead-letter unresolved STORE_REFUSED",
			"6 dead-letter unresolved MALFORMED_VALUE", "7 tombstone", "8 not-consumed",
		})
		w.equal("name and finding", []any{x.Name, x.Finding}, []any{"city 1", audit.Finding("")})
		w.equal("row", []any{x.Row.Fields[0], x.Row.Version, x.Row.StoredAt}, []any{audit.Field{Name: "Name", Value: `"Omsk"`}, audit.Value("3"), storedAt})
		w.equal("the rename", x.Events[1].Changes, []audit.Change{{Field: "Name", From: `"Omsq"`, To: `"Omsk"`}})
		w.equal("what the stale event lost to", x.Events[3].LostTo, audit.Value("3"))
	})
}

func TestExplainShowsWhatOperatorsDecided(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Bad", 1), city(2, "Bad", 1), city(3, "Poisoned", 99), city(3, "Ufa", 2), city(4, " ", 1))
		w.equal("finding before the rebuild", w.explain(stream, "city", "3").Finding, audit.Blocked)
		w.replay(stream, app.ReplayOptions{Filter: app.LetterFilter{Key: "1"}})
		_, err := stream.Discard(w.Context(), app.LetterFilter{Key: "2"})
		w.must(err)
		w.rebuild(stream, app.RebuildOptions{TrustLog: true, Key: "3"})
		corrected := city(4, "Tver", 1, "x-source-topic", cities, "x-original-partition", "0", "x-original-offset", "4")
		_, err = stream.ReplayCorrected(w.Context(), []event.Message{corrected}, app.ReplayOptions{})
		w.must(err)

		for id, want := range map[string][]string{
			"1": {"0 stored replayed STORE_REFUSED"},
			"2": {"1 discarded discarded STORE_REFUSED"},
			"3": {"2 overruled", "3 stored"},
			"4": {"4 dead-letter corrected INVALID_FIELD"},
		} {
			x := w.explain(stream, "city", id)
			w.equal("fates of city "+id, fates(x), want)
			w.equal("finding and correction of city "+id, []any{x.Finding, x.Corrected}, []any{audit.Finding(""), id == "4"})
		}
	})
}

func TestExplainShowsASkip(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced()
		w.send(city(1, "Omsk", 1))
		w.must(stream.Skip(w.Context(), w.originAt(0)))
		w.equal("fates before it is consumed", fates(w.explain(stream, "city", "1")), []string{"0 skipped"})
		w.run(stream)()
		w.equal("fates", fates(w.explain(stream, "city", "1")), []string{"0 skipped unresolved SKIPPED"})
	})
}

func TestExplainAndVerifySayHowARowDiffers(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Omsk", 1), city(2, "Perm", 1), city(2, "Tie", 1), city(2, "Perm", 1))
		w.putCity(2, "Edited", 1)
		w.skip(city(3, "Ufa", 1))
		changes := []audit.Change{{Field: "Name", From: `"Edited"`, To: `"Perm"`}}

		x := w.explain(stream, "city", "2")
		w.equal("the edited row", []any{x.Finding, x.Differences, x.Events[0].Fate}, []any{audit.Different, changes, audit.FateExpected})
		w.equal("the lost row", w.explain(stream, "city", "3").Finding, audit.Missing)
		report, _ := w.audit(stream.Verify)
		w.equal("differences", report.Differences, []audit.Difference{{Row: "city 2", Event: w.originAt(1), Changes: changes}})
	})
}

func TestVerifyNamesAsManyExamplesAsItIsAskedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced()
		for id := range int64(25) {
			w.skip(city(id+1, "Omsk", 1))
			w.putCity(id+1, "Edited", 1)
		}
		for asked, want := range map[int]int{0: 20, 2: 2, audit.AllExamples: 25} {
			report, err := stream.VerifyWith(w.Context(), app.VerifyOptions{Examples: asked})
			w.must(err)
			found := report.Findings[audit.Different]
			w.equal("cases, examples and differences", []int{int(found.Count), len(found.Examples), len(report.Differences)}, []int{25, want, want})
		}
	})
}

func TestAnEventThatIsStoredWhileExplainReadsIsNoFinding(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "A", 1))
		w.run(stream)
		meanwhile := sync.OnceFunc(func() { w.send(city(1, "B", 2)) })
		x, err := stream.Explain(w.Context(), "city", "1", func(int64, int64) { meanwhile() })
		w.must(err)
		w.equal("fates and finding", []any{fates(x), x.Finding}, []any{[]string{"0 replaced", "1 stored"}, audit.Finding("")})
	})
}

func TestExplainGoesByAnEventsIDAndNotItsKafkaKey(t *testing.T) {
	inWorld(t, func(w *world) {
		misKeyed := city(1, "Omsk", 1)
		misKeyed.Key = []byte("2")
		stream := w.synced(misKeyed)
		w.equal("fates", fates(w.explain(stream, "city", "1")), []string{"0 stored"})
		w.equal("the other city", w.explain(stream, "city", "2"), app.Explanation{Name: "city 2", Topic: cities})
	})
}

func TestExplainShowsTheRecordsThatAProjectsNamesComeFrom(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(region(16, "Tatarstan", 1), city(1, "Omsk", 1))
		w.addProject(1, 1, "Omsk")
		w.addProject(2, 1, "Omsq")
		w.addProject(3, 9, "Arsk")
		for id, want := range map[int]audit.Finding{1: "", 2: audit.ProjectName, 3: audit.Unresolved} {
			w.equal("finding", w.explain(stream, "project", guid(id).String()).Finding, want)
		}

		x := w.explain(stream, "project", guid(2).String())
		w.equal("differences", x.Differences, []audit.Change{{Field: "CityName", From: `"Omsq"`, To: `"Omsk"`}})
		w.equal("sources", []string{x.Sources[0].Name, x.Sources[1].Name}, []string{"region 16", "city 1"})
		w.equal("the region's version", x.Sources[0].Row.Version, audit.ValueOf(at(1)))
		w.equal("no such project", w.explain(stream, "project", guid(4).String()), app.Explanation{Name: "project " + guid(4).String()})
	})
}

func TestExplainShowsADimensionsColumnsAndItsDefaults(t *testing.T) {
	inWorld(t, func(w *world) {
		stream, _ := w.declared(jsoncodec.Declared{})
		w.send(building(1, 2, at(2), `,"Label":"Given"`), building(1, 3, at(3), ""), building(1, 1, at(9), ""))
		w.run(stream)()
		x := w.explain(stream, "building", guid(1).String())
		w.equal("fates", fates(x), []string{"0 replaced", "1 replaced", "2 stored"})
		w.equal("changes", x.Events[1].Changes, []audit.Change{{Field: "Label", From: `"Given"`}})
		w.equal("finding and time", []any{x.Finding, x.Row.Time}, []any{audit.Outranked, time.Unix(9, 0)})
	})
}

func TestExplainRefusesAKindOrAnIDThatCannotBe(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, c := range []struct {
			stream         explainer
			kind, id, want string
		}{
			{w.synced(), "town", "1", `no kind "town", only country, region, city, currency`},
			{w.synced(), "city", "seven", `"seven" is not the id of a city`},
			{w.synced(), "project", "7", `"7" is not the id of a project`},
			{w.dimension(app.DimensionConfig{}), "project", guid(1).String(), "the handbook explains projects"},
		} {
			_, err := c.stream.Explain(w.Context(), c.kind, c.id, nil)
			w.contains("error", fmt.Sprint(err), c.want)
		}
	})
}

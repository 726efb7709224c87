package app_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// refuseInAView has inserts of these names fail, though Screen cannot foresee it.
func (w *world) refuseInAView(refused ...string) {
	w.onInsert.set(func(rows []dimension.Developer) error {
		return when(slices.ContainsFunc(rows, func(d dimension.Developer) bool { return slices.Contains(refused, d.Name) }), errRefused)
	})
}

// refuseInProjects has the project table refuse these city names.
func (w *world) refuseInProjects(refused ...string) {
	w.onRefresh.set(func(r project.Refresh) error { return when(slices.Contains(refused, r.CityName), errRefused) })
}

// refusalsEnding is what every way of finding the refused events must agree on.
type refusalsEnding struct {
	Cities, Developers names
	Letters            []string
}

func TestScreeningFindsWhatTryingFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var messages []event.Message
		for range 30 {
			id := 1 + random.IntN(5)
			version := 1 + random.Int64N(4)
			name := []string{"Good", "Bad", "Unforeseen"}[random.IntN(3)]
			messages = append(messages, city(int64(id), name, version), developer(id, name, version))
		}
		ending := func(stage func(w *world)) (end refusalsEnding) {
			inWorld(t, func(w *world) {
				for id := range 5 {
					w.addProject(id+1, int64(id+1), "Old")
				}
				stage(w)
				w.send(messages...)
				w.run(w.handbook(app.HandbookConfig{}))()
				w.run(w.dimension(app.DimensionConfig{}))()
				w.equal("offsets", []int{w.committed(cities), w.committed(developers)}, []int{30, 30})
				end = refusalsEnding{w.cityNames(), w.developerNames(), slices.Concat(
					slices.Sorted(slices.Values(w.letters(handbookLetters))), slices.Sorted(slices.Values(w.letters(developerLetters))),
				)}
			})
			return end
		}

		want := ending(func(w *world) {
			w.refuseInProjects("Bad", "Unforeseen")
			w.refuseInAView("Bad", "Unforeseen")
		})
		for _, screenErr := range []error{nil, errors.New("no right")} {
			got := ending(func(w *world) {
				w.refuseBad()
				w.refuseInProjects("Unforeseen")
				w.refuseInAView("Unforeseen")
				w.onScreen.fail(screenErr)
			})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("(-by trying +by screening):\n%s", diff)
			}
		}
	}
}

func TestManyRefusalsOnOneKeyCostOneMoreWrite(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.send(developer(1, "Bad", 1), developer(2, "B", 1), developer(1, "A", 2), city(1, "Omsk", 2))
		for version := range int64(500) {
			w.send(developer(1, "Bad", version+3), city(1, "Bad", version+3))
		}
		w.run(w.dimension(app.DimensionConfig{}))()
		w.run(w.handbook(app.HandbookConfig{}))()

		w.equal("developers", w.developerNames(), names{1: "A", 2: "B"})
		w.equal("cities", w.cityNames(), names{1: "Omsk", 7: "Kazan"})
		w.equal("inserts and rows written", []int{len(w.onInsert.calls()), len(w.onWrite.calls())}, []int{2, 2})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 4, Dead: 1000})
	})
}

func TestRefusalsThatScreenMissesStoreNoRowMoreThanTwice(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseInAView("Bad")
		w.send(developer(2, "B", 1))
		for version := range int64(50) {
			w.send(developer(1, "Bad", version+1))
		}
		w.run(w.dimension(app.DimensionConfig{}))()

		var stored int
		for _, rows := range w.onInsert.calls() {
			if len(rows) == 1 && rows[0].Name == "B" {
				stored++
			}
		}
		w.equal("inserts that stored the good row", stored, 2)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1, Dead: 50})
	})
}

func TestAReplayOffersAgainTheRowThatAViewLeftInTheTable(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{})
		w.refuseInAView("Bad", "Good")
		w.send(developer(1, "Bad", 1), developer(2, "Good", 1), developer(3, "Good", 1))
		w.run(stream)()
		row := func(id int, name string) dimension.Developer {
			return dimension.Developer{ID: guid(id), Name: name, Status: dimension.Published, SourceVersion: 1, UpsertedAt: time.Unix(1, 0)}
		}
		w.must(w.table.Insert(w.Context(), []dimension.Developer{row(1, "Bad"), row(2, "Good"), row(3, "Other")}))

		w.refuseInAView("Bad")
		w.equal("outcomes", w.replay(stream, app.ReplayOptions{}).Tally, event.Tally{Dead: 1, Stale: 2})
		inserts := w.onInsert.calls()
		w.equal("the last insert", inserts[len(inserts)-1], []dimension.Developer{row(2, "Good")})
		w.equal("developers", w.developerNames(), names{1: "Bad", 2: "Good", 3: "Other"})
	})
}

var errObjected = &ports.Objection{Rule: "a trigger", Reason: "it says no", Err: errors.New("P0001")}

func objectToRows(objects func(handbook.Record) bool) func(*world) {
	return func(w *world) { w.store.Refuse(func(r handbook.Record) error { return when(objects(r), errObjected) }) }
}

func objectToProjects(objects func(project.Refresh) bool) func(*world) {
	return func(w *world) {
		w.onRefresh.set(func(r project.Refresh) error { return when(objects(r), errObjected) })
	}
}

// consumeUnder sends events of city 7, which has a project, city 8, which has none, and the new city 9.
func (w *world) consumeUnder(trigger func(*world)) {
	w.addProject(1, 7, "Kazan")
	w.putCity(8, "Bugulma", 0)
	trigger(w)
	w.send(city(7, "Seven", 1), city(8, "Eight", 1), city(9, "Nine", 1))
	w.run(w.handbook(app.HandbookConfig{}))
	w.pass(10 * time.Minute)
}

func TestAnObjectionIsADeadLetterIfOtherDataPasses(t *testing.T) {
	for name, test := range map[string]struct {
		trigger func(*world)
		offset  string
		want    names
	}{
		"a stored row's name":    {objectToRows(func(r handbook.Record) bool { return r.Name == "Seven" }), "0", names{7: "Kazan", 8: "Eight", 9: "Nine"}},
		"a stored row's id":      {objectToRows(func(r handbook.Record) bool { return r.ID == 8 }), "1", names{7: "Seven", 8: "Bugulma", 9: "Nine"}},
		"a new row's name":       {objectToRows(func(r handbook.Record) bool { return r.Name == "Nine" }), "2", names{7: "Seven", 8: "Eight"}},
		"a new row's id":         {objectToRows(func(r handbook.Record) bool { return r.ID == 9 }), "2", names{7: "Seven", 8: "Eight"}},
		"a name in the projects": {objectToProjects(func(r project.Refresh) bool { return r.CityName == "Seven" }), "0", names{7: "Kazan", 8: "Eight", 9: "Nine"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.consumeUnder(test.trigger)
				w.equal("letters", w.letters(handbookLetters), []string{test.offset + " STORE_REFUSED"})
				w.equal("cities", w.cityNames(), test.want)
			})
		})
	}
}

func TestAnObjectionToEverythingIsAnOutage(t *testing.T) {
	for name, trigger := range map[string]func(*world){
		"every row":     objectToRows(func(handbook.Record) bool { return true }),
		"every new row": objectToRows(func(r handbook.Record) bool { return r.ID > 8 }),
		"every project": objectToProjects(func(project.Refresh) bool { return true }),
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.consumeUnder(trigger)
				w.equal("letters", w.letters(handbookLetters), []string{})
				w.acceptAll()
				w.onRefresh.heal()
				w.pass(time.Minute)
				w.equal("cities once it is lifted", w.cityNames(), names{7: "Seven", 8: "Eight", 9: "Nine"})
			})
		})
	}
}

func objectToDevelopers(name string) func([]dimension.Developer) error {
	return func(rows []dimension.Developer) error {
		return when(slices.ContainsFunc(rows, func(d dimension.Developer) bool { return d.Name == name }), errObjected)
	}
}

func TestARowThatScreenMissesIsADeadLetterOnceAnotherIsAccepted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onInsert.set(objectToDevelopers("Bad"))
		w.send(developer(1, "Bad", 1))
		w.run(w.dimension(app.DimensionConfig{}))
		w.pass(10 * time.Minute)
		w.equal("outcomes while it is alone", w.tally(), event.Tally{})

		w.send(developer(2, "Bad", 1), developer(3, "Good", 1))
		w.pass(10 * time.Minute)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1, Dead: 2})
		w.equal("developers", w.developerNames(), names{3: "Good"})
	})
}

func TestATableThatObjectsToEveryRowIsAnOutage(t *testing.T) {
	for name, test := range map[string]struct {
		screenErr  error
		accepted   int
		maxInserts int
	}{
		"Screen says so":              {errObjected, 0, 1},
		"Screen cannot tell":          {errDown, 0, 20},
		"it begins during the search": {errDown, 3, 150},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				accepted := 0
				w.onScreen.fail(test.screenErr)
				w.onInsert.set(func(rows []dimension.Developer) error {
					if accepted == test.accepted || objectToDevelopers("Bad")(rows) != nil {
						return errObjected
					}
					accepted++
					return nil
				})
				w.send(developer(1, "Bad", 1))
				for id := 2; id <= 100; id++ {
					w.send(developer(id, "Good", 1))
				}
				w.run(w.dimension(app.DimensionConfig{}))
				w.pass(10 * time.Minute)
				w.equal("letters", w.letters(developerLetters), []string{})
				if inserts, tries := len(w.onInsert.calls()), len(w.onScreen.calls()); inserts > tries*test.maxInserts {
					t.Errorf("%d tries took %d inserts", tries, inserts)
				}

				w.onInsert.heal()
				w.pass(time.Minute)
				w.equal("outcomes once it has ended", w.tally(), event.Tally{Applied: 100})
			})
		})
	}
}

package postgres_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func raise(when, condition string) string {
	return fmt.Sprintf(`
		CREATE FUNCTION object() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF %s THEN RAISE 'not %%', NEW; END IF; RETURN NEW; END $$;
		CREATE TRIGGER object %s FOR EACH ROW EXECUTE FUNCTION object()`, condition, when)
}

const onCities, onProjects = "BEFORE INSERT OR UPDATE ON chessboard.handbook_cities", "AFTER UPDATE ON chessboard.projects"

func TestAnErrorAboutOneEventsDataIsItsDeadLetter(t *testing.T) {
	var long string
	for len(long) < 3200 {
		long += rand.Text()
	}
	for name, test := range map[string]struct {
		rule string
		bad  event.Message
	}{
		"an index":               {"CREATE INDEX ON chessboard.handbook_cities (name)", cityEvent(2, long, 2)},
		"an index of projects":   {"CREATE INDEX ON chessboard.projects (city_name)", cityEvent(2, long, 2)},
		"a new row's name":       {raise(onCities, "NEW.name = 'Bad'"), cityEvent(9, "Bad", 2)},
		"a new row's id":         {raise(onCities, "NEW.id = 9"), cityEvent(9, "New", 2)},
		"a stored row's name":    {raise(onCities, "NEW.name = 'Bad'"), cityEvent(2, "Bad", 2)},
		"a stored row's id":      {raise(onCities, "NEW.id = 2"), cityEvent(2, "New", 2)},
		"a name in the projects": {raise(onProjects, "NEW.city_name = 'Bad'"), cityEvent(2, "Bad", 2)},
	} {
		t.Run(name, func(t *testing.T) {
			c := newConsumer(t)
			c.addProjects(3)
			c.exec(t, test.rule)
			c.send(cityEvent(1, "New", 2), test.bad, cityEvent(3, "New", 2))
			c.start()
			c.settle(1)
			c.eventually(t, "SELECT FROM chessboard.projects HAVING array_agg(city_name ORDER BY id) = '{New,Old,New}'")
			c.eventually(t, "SELECT FROM chessboard.handbook_cities WHERE id < 99 HAVING array_agg(name ORDER BY id) = '{New,Old,New}'")
		})
	}
}

func TestATriggerThatObjectsToEverythingIsAnOutage(t *testing.T) {
	for name, freeze := range map[string]string{
		"new rows":    raise(onCities, "TG_OP = 'INSERT'"),
		"stored rows": raise(onCities, "TG_OP = 'UPDATE'"),
		"renames":     raise(onCities, "NEW.name <> OLD.name"),
		"projects":    raise(onProjects, "true"),
		"the outbox":  raise("BEFORE INSERT ON chessboard.pinsync_outbox", "true"),
		"positions":   raise("BEFORE INSERT ON chessboard.pinsync_positions", "true"),
	} {
		t.Run(name, func(t *testing.T) {
			c := newConsumer(t)
			c.addProjects(2)
			c.exec(t, freeze)
			c.send(cityEvent(1, "New", 2), cityEvent(2, "New", 2), cityEvent(9, "New", 2))
			c.start()
			c.awaitLog("SQLSTATE P0001", "hint=") // An event has been tried alone.
			c.exec(t, "CREATE OR REPLACE FUNCTION object() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$")
			c.settle()
		})
	}
}

func TestManyRefusalsAreFoundInAFewTransactions(t *testing.T) {
	const cities, hot = 90, 60
	for table, column := range map[string]string{"handbook_cities": "name", "projects": "city_name"} {
		t.Run(table, func(t *testing.T) {
			c := newConsumer(t)
			c.addProjects(cities)
			// A sequence counts also the transactions that are rolled back.
			c.exec(t, fmt.Sprintf(`ALTER TABLE chessboard.%s ADD CHECK (%s <> 'Bad'); CREATE SEQUENCE batches;`, table, column)+
				raise("BEFORE INSERT ON chessboard.pinsync_positions", "nextval('batches') < 0"))
			var (
				events  []event.Message
				letters []int
			)
			add := func(id int64, name string, version int, refused bool) {
				if refused {
					letters = append(letters, len(events))
				}
				events = append(events, cityEvent(id, name, version))
			}
			for id := int64(2); id <= cities; id++ {
				add(id, map[bool]string{true: "Bad", false: "New"}[id%3 == 0], 2, id%3 == 0)
			}
			add(1, "Bad", 2, false) // superseded by one that is taken
			for version := range hot {
				add(1, "Bad", 4+version, true)
			}
			add(1, "New", 3, false)
			c.send(events...)
			c.start()
			c.settle(letters...)
			c.eventually(t, fmt.Sprint("SELECT FROM chessboard.projects WHERE city_name = 'New' HAVING count(*) = ", cities*2/3))

			var batches int
			if must(t, c.pool.QueryRow(t.Context(), "SELECT last_value FROM batches").Scan(&batches)); batches > hot/2 {
				t.Errorf("it took %d transactions", batches)
			}
		})
	}
}

func TestOfTwoRowsThatExcludeEachOtherTheLaterIsRefused(t *testing.T) {
	c := newConsumer(t)
	c.exec(t, "ALTER TABLE chessboard.handbook_cities ADD UNIQUE (name) DEFERRABLE INITIALLY DEFERRED")
	c.send(cityEvent(2, "Twin", 1), cityEvent(1, "Twin", 1), cityEvent(3, `"{a\b}", NULL`, 1), cityEvent(4, `"{a\b}", NULL`, 1))
	c.start()
	c.settle(1, 3)
}

package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pin-chessboard/pinsync/test/stack"
)

// moveToPair gives a site a primary and a standby of its own. The DSN only lists them.
func (s *site) moveToPair() *stack.PostgresPair {
	pair, err := stack.StartPostgresPair(s.Context(), stack.Options{})
	must(s.T, err)
	s.Cleanup(func() { must(s.T, pair.Close()) })
	s.set(postgresDSN + "=" + strings.Replace(pair.DSN("pin"), "&target_session_attrs=read-write", "", 1))
	s.run(0, "migrate")
	s.lookAt(pair.Primary())
	return pair
}

func (s *site) lookAt(server *stack.Postgres) {
	db, err := pgxpool.New(s.Context(), server.DSN("pin")+"&search_path=chessboard")
	must(s.T, err)
	s.db = db
	s.Cleanup(db.Close)
}

func TestRunFollowsAPromotedStandbyWhileThePrimaryIsSilent(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, notMigrated: true})
	pair := s.moveToPair()
	s.addProjects(1, 1, 1, "Old")
	s.set("PINSYNC_POSTGRES_TIMEOUT=1h") // so that no deadline does the work
	s.start()
	s.consume(city(2, "Other", 1))
	must(t, pair.AwaitStandby(t.Context()))
	s.db.Close()

	must(t, pair.Primary().Freeze())
	froze := time.Now()
	s.produce(city(1, "New", 1))
	must(t, pair.Promote(t.Context()))
	s.lookAt(pair.Primary())
	s.awaitRows(allCities, "1|New|1", "2|Other|1")
	t.Logf("stored %s after the primary froze", time.Since(froze))
	equal(t, "events", s.published(), []upserted{{ID: guid(1), Name: "Project 1", RegionName: "Akmola", CityName: "New", Version: 2}})
	s.run(0, "verify", "handbook")
}

func TestCommitsThatAStandbyMissedAreMadeAgain(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, notMigrated: true})
	pair := s.moveToPair()
	s.addProjects(1, 1, 1, "Old")
	must(t, pair.AwaitStandby(t.Context()))
	must(t, pair.Standby().Stop())
	in := s.start()
	s.consume(city(1, "New", 1))
	renamed := s.published()

	must(t, pair.Primary().Kill())
	must(t, pair.Standby().Start(t.Context()))
	must(t, pair.Promote(t.Context()))
	promoted := time.Now()
	s.lookAt(pair.Primary())
	s.awaitRows(allProjects, "Akmola|New|2")
	t.Logf("stored again %s after the promotion", time.Since(promoted))
	in.awaitLog("rewinding")
	equal(t, "events", s.published(), append(renamed, renamed...))
	s.run(0, "verify", "handbook")

	must(t, pair.Demote(t.Context()))
	s.set(postgresDSN + "=" + pair.Standby().DSN("pin"))
	s.run(0, "status")
	s.contains(s.run(0, "get", "city", "1").Stdout, "New")
}

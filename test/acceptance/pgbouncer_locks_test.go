//go:build pgbouncer

package acceptance

import (
	"net/url"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestRefusalsAndLockWaitsThroughPgBouncer(t *testing.T) {
	s := handbookSite(t)
	bouncer, err := stack.StartPgBouncer(t.Context(), stacktest.Postgres(t))
	must(t, err)
	t.Cleanup(func() { must(t, bouncer.Close()) })
	direct, err := url.Parse(s.setting(postgresDSN))
	must(t, err)
	s.set(postgresDSN + "=" + bouncer.DSN(direct.Path[1:]))

	s.addProjects(1, 1, 3, "Old")
	s.trigger("INSERT ON handbook_cities", "IF NEW.name = 'Bad' THEN RAISE 'no'; END IF")
	holder := s.begin("SELECT FROM chessboard.projects FOR UPDATE")
	s.produce(city(1, "Good", 1), city(2, "Bad", 1), city(3, "New", 1))
	s.start().awaitLog("on project " + guid(1) + "; blocked by pid")
	must(t, holder.Commit(t.Context()))
	s.awaitCommitted(cities)
	s.wantRows(allCities, "1|Good|1", "3|New|1")
	equal(t, "letters", s.end(letters), 1)
}

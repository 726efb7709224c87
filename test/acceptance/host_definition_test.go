package acceptance

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// embed runs the site's handbook stream in this process, with the project table of spec or with none.
func (s *site) embed(spec *postgres.ProjectSpec) (stream *app.Stream[handbook.Record], stop func()) {
	s.Helper()
	broker, err := kafka.NewBroker(kafka.Config{Brokers: strings.Split(s.setting("PINSYNC_KAFKA_BROKERS"), ",")})
	must(s.T, err)
	s.Cleanup(broker.Close)
	db, err := postgres.Open(s.setting(postgresDSN))
	must(s.T, err)
	s.Cleanup(func() { must(s.T, db.Close()) })
	store := postgres.NewStore(db, nil, postgres.Config{})
	if spec != nil {
		mapped, err := postgres.NewMappedProjects(db, *spec, postgres.Config{})
		must(s.T, err)
		store = postgres.NewStore(db, mapped.In, postgres.Config{})
	}
	must(s.T, store.Migrate(s.Context()))
	stream = app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{
		Group: s.group(cities), DeadLetterTopic: s.topic(letters), Logger: slog.New(slog.NewTextHandler(s.Output(), nil)),
		CountriesTopic: s.topic(countries), RegionsTopic: s.topic(regions), CitiesTopic: s.topic(cities), CurrenciesTopic: s.topic(currencies),
	})

	ctx, cancel := context.WithCancel(s.Context())
	done := make(chan error, 1)
	go func() { done <- stream.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(s.T, <-done)
	})
	s.Cleanup(stop)
	return stream, stop
}

func TestOtherProgramsLeaveAServicesReplicaAlone(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, notMigrated: true})
	s.exec(platformTable+";"+platformView, guid(1), guid(2))
	spec := &postgres.ProjectSpec{
		Schema: "platform", Table: "Projects", Snapshots: "project_snapshots",
		Columns: postgres.ProjectColumns{ID: "Id", Version: "Revision", CityID: "CityId", CityName: "CityName"},
	}
	_, stop := s.embed(spec)
	s.consume(city(1, "First", 1))
	stop()
	s.produce(city(1, "Second", 2))
	before := s.contents()

	s.contains(s.run(2, "migrate").Stderr, "handbook.projects")
	stock := s.start()
	stock.awaitRefusal("handbook.projects")
	withoutProjects, _ := s.embed(nil)
	s.eventually("a host without the project table to be refused", func() bool {
		_, refused := errors.AsType[*definition.Mismatch](withoutProjects.Refusal())
		return refused
	})
	stock.awaitIdleness(handbookLag)
	equal(t, "what they changed", s.contents(), before)

	s.embed(spec)
	s.awaitRows(platformProjects, "-|Second|3", "-|-|1")
}

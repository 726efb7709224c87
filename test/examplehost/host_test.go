package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	kazakhstan = 1
	akmola     = 10
	astana     = 100
	kokshetau  = 101
)

// running is a Host on real servers, with databases and topics of its own.
type running struct {
	*Host
	settings Settings
	broker   *kafka.Broker
	db       *bun.DB
	name     string // of its ClickHouse database, and the start of its topics' names
}

// prepare creates the handbook's topics, and runs nothing.
func prepare(t *testing.T) running {
	t.Helper()
	name := stacktest.Name(t)
	environment := map[string]string{
		"PINSYNC_KAFKA_BROKERS":  strings.Join(stacktest.Kafka(t).Brokers(), ","),
		"PINSYNC_POSTGRES_DSN":   stacktest.PostgresDSN(t),
		"PINSYNC_CLICKHOUSE_DSN": stacktest.ClickHouse(t).DSN(name),
	}
	s, err := readSettings(func(variable string) string { return environment[variable] })
	must(t, err)
	s.Streams = wiring.Settings{
		Handbook: app.HandbookConfig{
			Group: name + ".handbook", DeadLetterTopic: name + ".handbook-dlq",
			CountriesTopic: name + ".countries", RegionsTopic: name + ".regions",
			CitiesTopic: name + ".cities", CurrenciesTopic: name + ".currencies",
		},
		Relay:  app.RelayConfig{Topic: name + ".projects", PollEvery: 20 * time.Millisecond},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	s.DimProject.Config = app.DimensionConfig{
		Group: name + ".project", Topic: name + ".projects", DeadLetterTopic: name + ".project-dlq", FlushAfter: 20 * time.Millisecond,
	}
	broker, err := kafka.NewBroker(s.Kafka)
	must(t, err)
	t.Cleanup(broker.Close)
	for _, kind := range handbookTopics {
		must(t, broker.EnsureTopic(t.Context(), ports.Topic{Name: name + "." + kind, Partitions: 1}))
	}
	return running{build(t, s), s, broker, open(t, s.Postgres.DSN), name}
}

var handbookTopics = []string{"countries", "regions", "cities", "currencies"}

func build(t *testing.T, s Settings) *Host {
	t.Helper()
	host, cleanup, err := newHost(s)
	must(t, err)
	t.Cleanup(cleanup)
	return host
}

// run returns a host that is ready, and whose replica holds two cities.
func run(t *testing.T) running {
	t.Helper()
	h := prepare(t)
	must(t, h.Service.Migrate(t.Context()))
	h.publish(t, h.name+".countries", `{"Id":1,"Name":"Kazakhstan","ReplicaVersion":1}`)
	h.publish(t, h.name+".regions", `{"Id":10,"Name":"Akmola","CountryId":1,"LastEventAt":"2022-01-01T00:00:00Z"}`)
	h.publish(t, h.name+".cities", `{"Id":100,"Name":"Nur-Sultan","RegionId":10,"ReplicaVersion":1}`)
	h.publish(t, h.name+".cities", `{"Id":101,"Name":"Kokshetau","RegionId":10,"ReplicaVersion":1}`)
	start(t, h.Service.Run)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, h.Service.WaitReady(ctx))
	return h
}

func (h running) publish(t *testing.T, topic, value string) {
	t.Helper()
	must(t, h.broker.Publish(t.Context(), []event.Message{{Topic: topic, Value: []byte(value)}})[0])
}

func details(title string, city, revision int64) Details {
	return Details{Revision: revision, Title: title, Floors: 9, CountryID: kazakhstan, RegionID: akmola, CityID: city, EditedBy: "editor"}
}

func (h running) create(t *testing.T, title string, city int64) Project {
	t.Helper()
	p, err := save(t.Context(), h.API.Storage, uuid.New(), details(title, city, 0))
	must(t, err)
	return p
}

// awaitDimension waits until dim_project, read without pinsync, shows want.
func (h running) awaitDimension(t *testing.T, want string) {
	t.Helper()
	stacktest.Eventually(t, fmt.Sprintf("dim_project to hold %q", want), func() bool {
		got, err := stacktest.ClickHouse(t).Query(t.Context(),
			"SELECT Title, City, SourceVersion FROM "+h.name+".dim_project FINAL ORDER BY Title")
		must(t, err)
		return got == want
	})
}

func TestCityRenameTravelsThroughPostgresToClickHouse(t *testing.T) {
	t.Parallel()
	h := run(t)
	lakeside, riverside := h.create(t, "Lakeside", kokshetau), h.create(t, "Riverside", astana)
	h.awaitDimension(t, "Lakeside\tKokshetau\t1\nRiverside\tNur-Sultan\t1")

	h.publish(t, h.name+".cities", `{"Id":100,"Name":"Astana","RegionId":10,"ReplicaVersion":2}`)
	h.awaitDimension(t, "Lakeside\tKokshetau\t1\nRiverside\tAstana\t2")

	var stored []Project
	must(t, h.db.NewSelect().Model(&stored).Order("title").Scan(t.Context()))
	riverside.CityLabel, riverside.Revision = "Astana", 2
	riverside.EditedBy, riverside.EditedAt = project.SystemActor, stored[1].EditedAt
	if diff := cmp.Diff([]Project{lakeside, riverside}, stored); diff != "" {
		t.Errorf("projects (-want +got):\n%s", diff)
	}
}

func TestSaveTakesOnlyAKnownPlaceAndTheCurrentRevision(t *testing.T) {
	t.Parallel()
	h := run(t)
	first := h.create(t, "Riverside", astana)

	move := func(city int64) error {
		_, err := save(t.Context(), h.API.Storage, first.ID, details("Riverside", city, first.Revision))
		return err
	}
	if err := move(404); !errors.Is(err, handbook.ErrCityNotFound) {
		t.Errorf("moving to an unknown city: %v, want %v", err, handbook.ErrCityNotFound)
	}
	must(t, move(kokshetau))
	if err := move(astana); !errors.Is(err, project.ErrVersionConflict) {
		t.Errorf("saving an old revision: %v, want %v", err, project.ErrVersionConflict)
	}
	h.awaitDimension(t, "Riverside\tKokshetau\t2")
}

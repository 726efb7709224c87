package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	kazakhstan = 1
	akmola     = 10
	astana     = 100
	kokshetau  = 101
)

// running is a Host on real servers, whose replica holds two cities.
type running struct {
	*Host
	broker *kafka.Broker
	cfg    Config
	name   string // of its ClickHouse database
}

func run(t *testing.T) running {
	t.Helper()
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	broker, err := kafka.NewBroker(kafka.Config{Brokers: stacktest.Kafka(t).Brokers(), Logger: log})
	must(t, err)
	t.Cleanup(broker.Close)
	name := stacktest.Name(t)
	stats, err := clickhouse.Open(stacktest.ClickHouse(t).DSN(name), clickhouse.Config{})
	must(t, err)
	t.Cleanup(func() { must(t, stats.Close()) })

	topic := func(suffix string) string {
		_, err := broker.CreateTopic(t.Context(), kafka.TopicSpec{Name: name + suffix, Partitions: 1})
		must(t, err)
		return name + suffix
	}
	projects, letters := topic(".projects"), topic(".dlq")
	cfg := Config{
		Handbook: app.HandbookConfig{
			Group: name + ".handbook", DeadLetterTopic: letters, Logger: log,
			CountriesTopic: topic(".countries"), RegionsTopic: topic(".regions"),
			CitiesTopic: topic(".cities"), CurrenciesTopic: topic(".currencies"),
		},
		Relay: app.RelayConfig{Topic: projects, PollEvery: 20 * time.Millisecond, Logger: log},
		Dimension: app.DimensionConfig{
			Group: name + ".dimension", Topic: projects, DeadLetterTopic: letters,
			FlushAfter: 20 * time.Millisecond, Logger: log,
		},
	}
	host, err := New(broker, open(t, stacktest.PostgresDSN(t)), stats, cfg)
	must(t, err)
	must(t, host.Migrate(t.Context()))

	h := running{host, broker, cfg, name}
	h.publish(t, cfg.Handbook.CountriesTopic, `{"Id":1,"Name":"Kazakhstan","ReplicaVersion":1}`)
	h.publish(t, cfg.Handbook.RegionsTopic, `{"Id":10,"Name":"Akmola","CountryId":1,"LastEventAt":"2022-01-01T00:00:00Z"}`)
	h.publish(t, cfg.Handbook.CitiesTopic, `{"Id":100,"Name":"Nur-Sultan","RegionId":10,"ReplicaVersion":1}`)
	h.publish(t, cfg.Handbook.CitiesTopic, `{"Id":101,"Name":"Kokshetau","RegionId":10,"ReplicaVersion":1}`)
	start(t, host.Run)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, host.WaitReady(ctx))
	return h
}

func (h running) publish(t *testing.T, topic, value string) {
	t.Helper()
	must(t, h.broker.Publish(t.Context(), []event.Message{{Topic: topic, Value: []byte(value)}})[0])
}

func (h running) create(t *testing.T, title string, city int64) Project {
	t.Helper()
	p, err := h.Save(t.Context(), Project{
		ID: uuid.New(), Title: title, Floors: 9, CountryID: kazakhstan, RegionID: akmola, CityID: city, EditedBy: "aigerim",
	})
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

	h.publish(t, h.cfg.Handbook.CitiesTopic, `{"Id":100,"Name":"Astana","RegionId":10,"ReplicaVersion":2}`)
	h.awaitDimension(t, "Lakeside\tKokshetau\t1\nRiverside\tAstana\t2")

	var stored []Project
	must(t, h.db.NewSelect().Model(&stored).Order("title").Scan(t.Context()))
	riverside.CityLabel, riverside.Revision = "Astana", 2
	riverside.EditedBy, riverside.EditedAt = project.SystemActor, stored[1].EditedAt
	if diff := cmp.Diff([]Project{lakeside, riverside}, stored); diff != "" {
		t.Errorf("projects (-want +got):\n%s", diff)
	}
}

func TestProbesAnswerOnTheHostsOwnRoutes(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	run(t).Mount(mux)
	stacktest.Eventually(t, "the host to be ready", func() bool {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/ops/readyz", nil))
		return response.Code == http.StatusOK
	})
}

func TestSaveTakesOnlyAKnownPlaceAndTheCurrentRevision(t *testing.T) {
	t.Parallel()
	h := run(t)
	first := h.create(t, "Riverside", astana)

	edit := first
	edit.CityID = 404
	if _, err := h.Save(t.Context(), edit); !errors.Is(err, handbook.ErrCityNotFound) {
		t.Errorf("moving to an unknown city: %v, want %v", err, handbook.ErrCityNotFound)
	}
	edit.CityID = kokshetau
	_, err := h.Save(t.Context(), edit)
	must(t, err)
	if _, err := h.Save(t.Context(), first); !errors.Is(err, project.ErrVersionConflict) {
		t.Errorf("saving an old revision: %v, want %v", err, project.ErrVersionConflict)
	}
	h.awaitDimension(t, "Riverside\tKokshetau\t2")
}

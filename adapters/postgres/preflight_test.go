package postgres_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// kazanStream is the handbook's stream on topics whose only event calls city 7 Kazan.
func kazanStream(t *testing.T, store *postgres.Store) *app.Stream[handbook.Record] {
	t.Helper()
	cfg := app.HandbookConfig{Logger: slog.New(slog.DiscardHandler)}.WithDefaults()
	broker := memory.NewBroker()
	for _, topic := range []string{cfg.CountriesTopic, cfg.RegionsTopic, cfg.CitiesTopic, cfg.CurrenciesTopic, cfg.DeadLetterTopic} {
		broker.CreateTopic(topic, 1)
	}
	city := event.Message{Topic: cfg.CitiesTopic, Value: []byte(`{"Id":7,"Name":"Kazan","ReplicaVersion":2}`)}
	must(t, broker.Publish(t.Context(), []event.Message{city})[0])
	return app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, cfg)
}

func TestPreflightOnlyReadsBesideAMappedTableThatHasNoReplicaYet(t *testing.T) {
	dsn := stacktest.PostgresDSN(t)
	_, err := open(t, dsn).ExecContext(t.Context(), createEstates+`
		ALTER TABLE "Estates" ADD "Gone" boolean;
		INSERT INTO "Estates" ("Id", "Revision", "CityId", "CityName", "Gone") VALUES
			('`+uuid.NewString()+`', 1, 7, 'Kazan', false), ('`+firstID+`', 1, 7, 'Old', false), ('`+secondID+`', 1, 7, 'Old', true)`)
	must(t, err)
	db := open(t, dsn+"&default_transaction_read_only=on")
	spec := estates()
	spec.Columns.Deleted = "Gone"
	projects := mappedTable(t, db, spec)
	store := postgres.NewStore(db, projects.In, postgres.Config{})
	if err := store.CheckShape(t.Context()); !errors.Is(err, ports.ErrNotMigrated) {
		t.Errorf("CheckShape gave %v, want ErrNotMigrated", err)
	}

	found, err := kazanStream(t, store).Preflight(t.Context(), nil)
	must(t, err)
	want := project.Forecast{Projects: 2, Renamed: 1, Example: uuid.MustParse(firstID)}
	if found.Recorded || len(found.Refusals) > 0 || found.Names != want {
		t.Errorf("got %+v, want only %+v", found, want)
	}
	if payload, err := projects.Payload(t.Context(), want.Example); string(payload) != `{"City": "Old"}` {
		t.Errorf("the payload is %s, %v", payload, err)
	}

	for want, spoil := range map[string]spoiler{
		`"estates" is missing`: func(s *postgres.ProjectSpec) { s.Table = "estates" },
		`"Town" is missing`:    func(s *postgres.ProjectSpec) { s.Columns.CityName = "Town" },
	} {
		bad := spec
		spoil(&bad)
		found, err := kazanStream(t, postgres.NewStore(db, mappedTable(t, db, bad).In, postgres.Config{})).Preflight(t.Context(), nil)
		if err != nil || len(found.Refusals) != 1 || !strings.Contains(fmt.Sprint(found.Refusals), want) {
			t.Errorf("got %v, %v; want one refusal with %s", found.Refusals, err, want)
		}
	}
}

func TestPreflightRefusesNothingWhereAllIsStillToBeMade(t *testing.T) {
	for _, dsn := range []string{stacktest.PostgresDSN(t), stacktest.Postgres(t).DSN("absent")} {
		db := open(t, dsn)
		store := postgres.NewStore(db, postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{}).In, postgres.Config{})
		if found, err := kazanStream(t, store).Preflight(t.Context(), nil); err != nil || len(found.Refusals) > 0 {
			t.Errorf("got %+v, %v", found, err)
		}
	}
}

func TestThePayloadOfABuiltInProjectIsThatOfItsEvent(t *testing.T) {
	store, db := newStore(t)
	var saved project.Project
	var upserted event.Outgoing
	must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) (err error) {
		p := riverside()
		p.ID = uuid.New()
		saved, upserted, err = tx.PutProject(ctx, p)
		return err
	}))
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	if payload, err := projects.Payload(t.Context(), saved.ID); err != nil || !bytes.Equal(payload, upserted.Payload) {
		t.Errorf("got %s, %v; want %s", payload, err, upserted.Payload)
	}
	if _, err := projects.Payload(t.Context(), uuid.New()); !errors.Is(err, project.ErrNotFound) {
		t.Errorf("for no project: %v", err)
	}
}

package main

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	countries  = "pin.handbook.countries.v1"
	regions    = "pin.handbook.regions.v1"
	cities     = "pin.handbook.cities.v1"
	currencies = "pin.handbook.currencies.v1"
	developers = "pin.chessboard.developer-upserted.v1"

	developerID = "6f1c2d3e-0000-4000-8000-000000000001"
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
)

func (t *tour) play(ctx context.Context) {
	t.fill(ctx)
	t.skip(ctx)
	t.rename(ctx)
	t.chart(ctx)
	t.deadLetter(ctx)
	t.updateDeveloper(ctx)
	t.repair(ctx)
}

func city(id int, name string, region, version int) event.Message {
	return message(cities, fmt.Sprint(id),
		fmt.Sprintf(`{"Id":%d,"Name":%q,"CountryId":398,"RegionId":%d,"ReplicaVersion":%d}`, id, name, region, version),
		event.HeaderMessageID, fmt.Sprintf("city-%d-v%d", id, version),
		event.HeaderTraceParent, "00-"+traceID+"-00f067aa0ba902b7-01")
}

func (t *tour) fill(ctx context.Context) {
	t.act("The replica fills from four topics")
	t.publish(ctx,
		message(countries, "398", `{"Id":398,"Name":"Kazakhstan","ReplicaVersion":1}`),
		message(currencies, "398", `{"Id":398,"Name":"Tenge","Code":"KZT","ReplicaVersion":1}`),
		message(regions, "10", `{"Id":10,"Name":"Akmola","CountryId":398,"LastEventAt":"2022-01-01T00:00:00Z"}`),
		message(regions, "11", `{"Id":11,"Name":"Zhambyl","CountryId":398,"LastEventAt":"2022-01-01T00:00:00Z"}`),
		city(100, "Nur-Sultan", 10, 2), city(101, "Kokshetau", 10, 1), city(102, "Taraz", 11, 1))
	t.show(ctx, `SELECT
		(SELECT count(*) FROM chessboard.handbook_countries) AS countries, (SELECT count(*) FROM chessboard.handbook_regions) AS regions,
		(SELECT count(*) FROM chessboard.handbook_cities) AS cities, (SELECT count(*) FROM chessboard.handbook_currencies) AS currencies`)
}

func (t *tour) skip(ctx context.Context) {
	t.act("City 100 comes again, and then in an older version as Tselinograd")
	t.publish(ctx, city(100, "Nur-Sultan", 10, 2), city(100, "Tselinograd", 10, 1))
	t.showOutcomes(ctx, "duplicate", "stale")
	t.command(ctx, 0, "get", "city", "100")
}

func (t *tour) rename(ctx context.Context) {
	t.act("City 100 is renamed: its projects follow and are published again")
	t.createProject(ctx, "Esil Riverside", 100)
	t.createProject(ctx, "Green Quarter", 100)
	t.createProject(ctx, "Lakeside", 101)
	t.publish(ctx, city(100, "Astana", 10, 3))
	t.show(ctx, "SELECT name AS project, city_name, version, updated_by FROM chessboard.projects ORDER BY name")
	t.showProjectEvents(ctx)
}

func (t *tour) createProject(ctx context.Context, name string, cityID int64) {
	p := project.Project{
		ID: uuid.New(), DeveloperID: uuid.MustParse(developerID), Name: name, UpdatedBy: "demo",
		References: handbook.References{CountryID: 398, RegionID: 10, CityID: cityID},
	}
	t.do(func() error {
		return t.store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			_, err := app.SaveProject(ctx, tx, p, event.Trace{})
			return err
		})
	})
}

func (t *tour) deadLetter(ctx context.Context) {
	t.act("A city with a blank name becomes a dead letter, and the stream goes on")
	t.publish(ctx, city(103, " ", 11, 1))
	t.command(ctx, 0, "dlq", "list", "handbook")
}

func (t *tour) updateDeveloper(ctx context.Context) {
	t.act("A developer is created and then updated in ClickHouse")
	for i, fields := range []string{`"Name":"Steppe Homes","Status":"Draft"`, `"Name":"Steppe Group","Status":"Published"`} {
		t.publish(ctx, message(developers, developerID, fmt.Sprintf(`{"Id":%q,%s,"Version":%d}`, developerID, fields, i+1)))
		t.command(ctx, 0, "get", "developer", developerID)
	}
}

func (t *tour) repair(ctx context.Context) {
	t.act("Someone damages a row: verify names it and the dead letter, and both are dealt with")
	t.execute(ctx, "UPDATE chessboard.handbook_cities SET name = 'Dzhambul' WHERE id = 102")
	t.command(ctx, 1, "verify", "handbook")
	t.command(ctx, 0, "rebuild", "handbook")
	t.command(ctx, 0, "dlq", "discard", "handbook", "--key=103")
	t.command(ctx, 0, "verify", "handbook", "--strict")
	t.command(ctx, 0, "get", "city", "102")
}

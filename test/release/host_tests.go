package release

import (
	"context"
	"fmt"
	"testing"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

// RunInMemory passes the memory adapters where a service passes the real ones.
func RunInMemory(ctx context.Context, draft project.Project) {
	broker := memory.NewBroker()
	broker.CreateTopic("pin.handbook.cities.v1", 1)
	check(broker.Publish(ctx, []event.Message{{Topic: "pin.handbook.cities.v1", Value: []byte("{}")}})[0])

	store := memory.NewStore(nil)
	stream := app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
	check(stream.WaitCaughtUp(ctx))
	show(store.Records(ctx, handbook.City, 7))

	store = memory.NewStore(memory.NewProjects(jsoncodec.EncodeProject).In)
	app.NewRelay(broker, store, app.RelayConfig{})
	check(store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		_, err := app.SaveProject(ctx, tx, draft, event.Trace{})
		return err
	}))

	table := memory.NewDimension[dimension.Developer]()
	app.NewDimensionIngest("developer", broker, table, jsoncodec.DecodeDeveloper, app.DimensionConfig{})
	app.NewDeveloperReader(table)
	show(table.Latest(ctx, draft.DeveloperID))
}

// CheckProjectStore holds a host's store to the port's contract.
func CheckProjectStore(t *testing.T, db *bun.DB) {
	porttest.ProjectStore(t, func(*testing.T) porttest.ProjectFixture {
		put := func(p project.Placement) error {
			_, err := fmt.Println(p.ID, p.Version, p.RegionID, p.RegionName, p.CityID, p.CityName)
			return err
		}
		return porttest.ProjectFixture{Store: postgres.NewStore(db, bunSitesIn, postgres.Config{}), Put: put}
	})
}

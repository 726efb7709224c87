package main

import (
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports/porttest"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestProjectStoreKeepsThePortsContract(t *testing.T) {
	t.Parallel()
	db := open(t, stacktest.PostgresDSN(t)+"&synchronous_commit=off")
	_, err := db.ExecContext(t.Context(), schema)
	must(t, err)
	projects, err := postgres.NewMappedProjects(db, projectSpec, postgres.Config{})
	must(t, err)

	porttest.ProjectStore(t, func(t *testing.T) porttest.ProjectFixture {
		if _, err := db.ExecContext(t.Context(), "DELETE FROM projects"); err != nil {
			t.Fatal(err)
		}
		put := func(p project.Placement) error {
			_, err := db.NewInsert().Model(&Project{
				ID: p.ID, Revision: p.Version,
				RegionID: p.RegionID, RegionLabel: p.RegionName, CityID: p.CityID, CityLabel: p.CityName,
			}).Exec(t.Context())
			return err
		}
		return porttest.ProjectFixture{Store: postgres.NewStore(db, projects.In, postgres.Config{}), Put: put}
	})
}

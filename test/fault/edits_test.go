package fault

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

const projectCount = 100

var errChangedMind = errors.New("the user changed their mind")

// editProjects creates, edits and moves projects until stop closes, and returns the
// edits whose commits it saw. It rolls some back after they were saved.
func (r *rig) editProjects(ctx context.Context, random *rand.Rand, stop <-chan struct{}) (edits []oracle.Edit, err error) {
	db, err := postgres.Open(r.Postgres.DSN("pin"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	store := postgres.NewStore(db, projects.In, postgres.Config{})

	for {
		select {
		case <-stop:
			return edits, nil
		case <-time.After(40 * time.Millisecond):
		}
		id, city, rollBack := uuid.MustParse(guid(1+random.IntN(projectCount))), 1+random.IntN(projectCities), random.IntN(10) == 0
		p := project.Project{
			ID: id, DeveloperID: id, Name: fmt.Sprint("Edit ", random.Uint64()), UpdatedBy: "user",
			References: handbook.References{CountryID: 1, RegionID: int64(regionOf(city)), CityID: int64(city)},
		}
		if stored, _ := projects.Get(ctx, id); len(stored) > 0 { // in an outage the save fails too
			p.Version = stored[0].Version
		}
		err := store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) (err error) {
			if p, err = app.SaveProject(ctx, tx, p, event.Trace{}); err == nil && rollBack {
				return errChangedMind
			}
			return err
		})
		if err == nil {
			edits = append(edits, oracle.Edit{ID: id.String(), Version: p.Version, Name: p.Name})
		}
	}
}

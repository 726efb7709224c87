package fault

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

const (
	projectCount = 100
	// Beside the users who pause between saves, busy ones keep their transactions open, back to back.
	calmUsers, busyUsers = 2, 4
)

var errChangedMind = errors.New("the user changed their mind")

// editProjects creates, edits and moves projects until stop closes, and returns the
// edits whose commits it saw. It rolls some back after they were saved.
func (r *rig) editProjects(ctx context.Context, random *rand.Rand, busy bool, stop <-chan struct{}) (edits []oracle.Edit, err error) {
	db, err := postgres.Open(r.postgresDSN("pin"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	store := postgres.NewStore(db, projects.In, postgres.Config{})

	for pause := time.Duration(0); ; {
		select {
		case <-stop:
			return edits, nil
		case <-time.After(pause):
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
			if p, err = app.SaveProject(ctx, tx, p, event.Trace{}); err != nil {
				return err
			}
			if busy {
				time.Sleep(time.Duration(25+random.IntN(50)) * time.Millisecond)
			}
			if rollBack {
				return errChangedMind
			}
			return nil
		})
		if pause = 40 * time.Millisecond; busy && err == nil {
			pause = 0
		}
		if err == nil {
			edits = append(edits, oracle.Edit{ID: id.String(), Version: p.Version, Name: p.Name})
		}
	}
}

// holdProjects locks one project after another for longer than a batch waits, until stop
// closes. It returns how many it has held.
func (r *rig) holdProjects(ctx context.Context, random *rand.Rand, stop <-chan struct{}) (held int) {
	for {
		select {
		case <-stop:
			return held
		case <-time.After(3 * time.Second):
		}
		conn, err := pgx.Connect(ctx, r.postgresDSN("pin"))
		if err != nil {
			continue // an outage
		}
		tag, err := conn.Exec(ctx, fmt.Sprintf("BEGIN; SELECT FROM chessboard.projects ORDER BY md5(id::text || '%d') LIMIT 1 FOR UPDATE", random.Int()))
		if err == nil && tag.RowsAffected() == 1 {
			held++
			select {
			case <-stop:
			case <-time.After(1500 * time.Millisecond):
			}
		}
		_ = conn.Close(ctx) // which lets go; the server may be gone
	}
}

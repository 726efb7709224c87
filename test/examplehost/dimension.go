package main

import (
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// projectRow is a row of dim_project.
type projectRow struct {
	ID            uuid.UUID `ch:"ProjectId"`
	Title, City   string
	SourceVersion int64
	UpsertedAt    time.Time
}

func (r projectRow) Key() dimension.Key { return r.ID }

func (r projectRow) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: r.UpsertedAt, SourceVersion: r.SourceVersion}
}

func readProjectRow(o *jsoncodec.Object, meta event.Metadata) projectRow {
	return projectRow{
		ID: o.GUID("Id"), Title: o.Text("Title"), City: o.Text("CityLabel"),
		SourceVersion: o.Int("Revision"), UpsertedAt: meta.Time,
	}
}

var dimProjectSpec = clickhouse.TableSpec{
	Name: "dim_project", KeyColumn: "ProjectId",
	DDL: `(ProjectId UUID, Title String, City String, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))
		ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY ProjectId`,
}

func newDimProject(db *clickhouse.DB) (ports.DimensionStore[projectRow], error) {
	return clickhouse.NewTable[projectRow](db, dimProjectSpec)
}

func newDimensions(
	all wiring.Settings, own wiring.DimensionSettings, broker ports.Broker, table ports.DimensionStore[projectRow],
) (wiring.Dimensions, error) {
	projects, err := wiring.NewDimension(all, "project", own, broker, table, readProjectRow)
	return wiring.Dimensions{projects}, err
}

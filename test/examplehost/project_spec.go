package main

import "github.com/pin-chessboard/pinsync/adapters/postgres"

var projectSpec = postgres.ProjectSpec{
	Schema: "public", Table: "projects", Snapshots: "project_snapshots",
	Columns: postgres.ProjectColumns{
		ID: "id", Version: "revision", UpdatedAt: "edited_at", UpdatedBy: "edited_by",
		RegionID: "region_id", RegionName: "region_label", CityID: "city_id", CityName: "city_label",
	},
}

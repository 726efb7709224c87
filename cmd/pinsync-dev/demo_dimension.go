package main

import (
	"context"
	"errors"
	"os"
	"strings"
)

const (
	demoConfig = "dimensions: {project: {topic: pin.chessboard.project-upserted.v1}}"
	projectDDL = "CREATE TABLE " + clickHouseDatabase + `.dim_project
		(ProjectId UUID, Name String, CityName Nullable(String), SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))
		ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY ProjectId`
	latestProjects = clickHouseDatabase + ".dim_project_latest"
)

// settings adds the demo's config file to those of the servers.
func (t *tour) settings() []string { return append(t.local.settings(), "PINSYNC_CONFIG="+t.configFile) }

// declareProjects does what a user would do to add a dimension, before `pinsync run` starts.
func (t *tour) declareProjects(ctx context.Context) error {
	t.do(func() error { return os.WriteFile(t.configFile, []byte(demoConfig), 0o600) })
	t.queryClickHouse(ctx, projectDDL)
	t.run(ctx, 0, "migrate")
	t.run(ctx, 0, "topics", "--create")
	return t.err
}

func (t *tour) chart(ctx context.Context) {
	t.act("A table and a line of YAML make those events a dimension, and a chart shows the new name")
	t.block("yaml> " + demoConfig)
	t.until(ctx, func() (bool, error) {
		var versions string
		err := t.db.NewRaw("SELECT sum(version)::text FROM chessboard.projects").Scan(ctx, &versions)
		return t.queryClickHouse(ctx, "SELECT sum(SourceVersion) FROM "+latestProjects) == versions, errors.Join(err, t.err)
	})
	const query = "SELECT CityName, count() AS Projects FROM " + latestProjects + " GROUP BY CityName ORDER BY CityName"
	t.block("sql> " + query)
	t.block(strings.Split(t.queryClickHouse(ctx, query+" FORMAT TSVWithNames"), "\n")...)
}

func (t *tour) queryClickHouse(ctx context.Context, statement string) (result string) {
	t.do(func() (err error) {
		result, err = t.ClickHouse.Query(ctx, statement)
		return err
	})
	return result
}

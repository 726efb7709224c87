package acceptance

import (
	"net/url"
	"strings"
	"testing"
)

func TestAMisspeltSettingIsNamed(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true})

	warnings := s.shell("PINSYNC_HANDBOOK_GROUP_ID=x", "PINSYNC_POSTGRES_SHEMA=x", "PINSYNC_PORT=tcp://127.0.0.1:9464").run(0, "status").Stderr
	s.contains(warnings, "PINSYNC_HANDBOOK_GROUP_ID", "PINSYNC_POSTGRES_SHEMA", "PINSYNC_POSTGRES_SCHEMA")
	equal(t, "a warning of Kubernetes' variable", strings.Contains(warnings, "PINSYNC_PORT"), false)

	npgsql := s.shell(postgresDSN+"=Host=127.0.0.1;Port=1;Database=pin;Username=u;Password=secret", "PGHOST="+t.TempDir()).run(2, "migrate").Stderr
	s.contains(npgsql, "Npgsql", "postgres://")
	equal(t, "the password in the message", strings.Contains(npgsql, "secret"), false)

	dsn, err := url.Parse(s.setting(postgresDSN))
	must(t, err)
	dsn.Path += "_typo"
	database := strings.TrimPrefix(dsn.Path, "/")
	s.contains(printed(s.shell(postgresDSN+"="+dsn.String()).run(0, "migrate")), `create database "`+database, dsn.Host)
	s.exec("DROP DATABASE %s WITH (FORCE)", database)
}

func TestRunRefusesDimensionsThatHaveNoDSNUnlessItsStreamsAreNamed(t *testing.T) {
	s := handbookSite(t)
	s.set("PINSYNC_CONFIG="+s.file("dimensions: {building: {table: dim_building}}"), "PINSYNC_HTTP_ADDR=127.0.0.1:0")
	s.contains(s.run(2, "run").Stderr, clickHouseDSN, "building")
	s.start("handbook", "outbox").awaitReady()
}

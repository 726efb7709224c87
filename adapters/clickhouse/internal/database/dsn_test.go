package database

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

func TestParseDSN(t *testing.T) {
	for dsn, want := range map[string]endpoint{
		"clickhouse://db.example":                  {native.Server{Addrs: []string{"db.example:9440"}, User: "default", TLS: &native.TLSFiles{}}, "pin_dev_stats"},
		"clickhouse://db.example/?sslmode=disable": {native.Server{Addrs: []string{"db.example:9000"}, User: "default"}, "pin_dev_stats"},
		"clickhouse://me:a,b@one:9001,two, [::1]/stats?sslmode=disable": {
			native.Server{Addrs: []string{"one:9001", "two:9000", "[::1]:9000"}, User: "me", Password: "a,b"}, "stats",
		},
		"clickhouse://me:p%40ss@[::1]:1234/my-stats?sslmode=require&sslrootcert=ca.pem&sslcert=me.pem&sslkey=me.key": {
			native.Server{Addrs: []string{"[::1]:1234"}, User: "me", Password: "p@ss", TLS: &native.TLSFiles{Roots: "ca.pem", Cert: "me.pem", Key: "me.key"}},
			"my-stats",
		},
	} {
		if got, err := parseDSN(dsn); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v, want %+v", dsn, got, err, want)
		}
	}
}

func TestABadDSNGivesOneLineWithoutThePassword(t *testing.T) {
	for dsn, want := range map[string]string{
		"":                                                     "clickhouse://user@host",
		"postgres://me:hush@host/db":                           "clickhouse://user@host",
		"me:hush@host":                                         "clickhouse://user@host",
		"clickhouse://me:hush@/db":                             "clickhouse://user@host",
		"clickhouse://me:hush%zz@host":                         "percent-encode",
		"clickhouse://me:hush/x@host":                          "percent-encode",
		"clickhouse://me:12#hush@host":                         "percent-encode",
		"clickhouse://me:hush@host\n":                          "not a URL",
		"clickhouse://me:12/hush@host":                         "database's name",
		"clickhouse://me:12?hush@host":                         "parameters are",
		"clickhouse://me:hush@a,,b":                            "commas between",
		"clickhouse://me:hush@a:0,b":                           "port",
		"clickhouse://me:hush@host:65536":                      "port",
		"clickhouse://me:hush@host/a`b":                        "database's name",
		"clickhouse://host?password=hush":                      "parameters are",
		"clickhouse://host?a=hush;b":                           "name=value",
		"clickhouse://host?sslmode=hush":                       "sslmode must",
		"clickhouse://host?sslcert=hush":                       "go together",
		"clickhouse://host?sslmode=disable&sslrootcert=ca.pem": "contradicts",
	} {
		_, err := Open(dsn, Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want one line with %q", dsn, err, want)
		}
	}
}

package setting

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPasswordFileGoesWithAnyListOfHosts(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("p@ss/w:rd\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const password = ":p%40ss%2Fw%3Ard@"
	for dsn, want := range map[string]string{
		"postgres://u@h1:5432,h2/db?sslmode=disable": "postgres://u" + password + "h1:5432,h2/db?sslmode=disable",
		"postgres://u:old@[::1]:5432,[::2]/db":       "postgres://u" + password + "[::1]:5432,[::2]/db",
		"postgres://u@server@%2Frun%2Fpg/db?a=b@c":   "postgres://u%40server" + password + "%2Frun%2Fpg/db?a=b@c",
		"clickhouse://u@h1:9000,h2":                  "clickhouse://u" + password + "h1:9000,h2",
		"postgres://h1,h2/db?a=b@c":                  "",
		"host=h1 user=u":                             "",
	} {
		got, err := Database{DSN: dsn, PasswordFile: file}.Resolve("store")
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", dsn, got, err, want)
		}
	}
}

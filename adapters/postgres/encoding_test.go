package postgres_test

import (
	"os"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/test/stack"
)

func TestCreateDatabaseMakesUTF8OnAServerOfAnotherEncoding(t *testing.T) {
	if testing.Short() || os.Getenv("PINSYNC_STACK_POSTGRES_DSN") != "" {
		t.Skip("needs a server that it may configure")
	}
	server, err := stack.StartPostgres(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	admin := open(t, server.DSN("postgres"))
	for statement := range strings.SplitSeq(`ALTER DATABASE template1 IS_TEMPLATE false; DROP DATABASE template1;
		CREATE DATABASE template1 TEMPLATE template0 ENCODING 'WIN1251' LC_COLLATE 'C' LC_CTYPE 'C' IS_TEMPLATE true`, ";") {
		_, err := admin.ExecContext(t.Context(), statement)
		must(t, err)
	}

	must(t, postgres.CreateDatabase(t.Context(), server.DSN("replica")))
	var encoding string
	must(t, open(t, server.DSN("replica")).NewRaw("SHOW server_encoding").Scan(t.Context(), &encoding))
	if encoding != "UTF8" {
		t.Errorf("the encoding is %s, want UTF8", encoding)
	}
}

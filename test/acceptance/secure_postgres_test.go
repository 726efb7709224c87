package acceptance

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestPostgresTLSIsVerified(t *testing.T) {
	if os.Getenv("PINSYNC_STACK_POSTGRES_DSN") != "" {
		t.Skip("needs a server that it may configure")
	}
	s := handbookSite(t)
	server, err := stack.StartPostgres(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	s.db, err = pgxpool.New(t.Context(), server.DSN("postgres")+"&search_path=chessboard")
	must(t, err)
	t.Cleanup(s.db.Close)

	authority := stacktest.Issue(t, nil, "")
	identity := stacktest.Issue(t, authority, "127.0.0.1")
	for name, path := range map[string]string{"server.crt": identity.CertFile, "server.key": identity.KeyFile} {
		pem, err := os.ReadFile(path)
		must(t, err)
		// The server writes them itself, since it wants to be their only reader.
		s.exec(`COPY (SELECT unnest(string_to_array('%s', E'\n'))) TO PROGRAM 'umask 077; cat > %s'`, pem, name)
	}
	s.exec("ALTER SYSTEM SET ssl = on")
	s.exec("SELECT pg_reload_conf()")
	s.awaitRows("SHOW ssl", "on")

	s.set(postgresDSN + "=" + server.DSN("postgres"))
	s.redirect(postgresDSN, server.Addr(), "sslmode=verify-full&sslrootcert="+stacktest.Issue(t, nil, "").CertFile)
	s.contains(s.refused(), "certificate signed by unknown authority")
	s.redirect(postgresDSN, server.Addr(), "sslmode=verify-full&sslrootcert="+authority.CertFile)
	s.run(0, "migrate")
	_, port, _ := strings.Cut(server.Addr(), ":")
	// The second of two hosts, whose certificate is checked against its own name.
	s.redirect(postgresDSN, "db.invalid:"+port+","+server.Addr(), "sslmode=verify-full&hostaddr=127.0.0.1,&sslrootcert="+authority.CertFile)
	s.wantWorking()
	s.wantRows("SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'pinsync'", "t")
}

func TestTheDocumentedPostgresRightsAreEnoughAndPasswordsMayBeInFiles(t *testing.T) {
	s := handbookSite(t)
	role := stacktest.Name(t)
	s.exec("CREATE ROLE %s LOGIN PASSWORD '%s'; GRANT USAGE ON SCHEMA chessboard TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA chessboard TO %[1]s", role, password)
	t.Cleanup(func() {
		_, err := s.db.Exec(context.WithoutCancel(t.Context()), fmt.Sprintf("DROP OWNED BY %s; DROP ROLE %[1]s", role))
		must(t, err)
	})
	dsn, err := url.Parse(s.setting(postgresDSN))
	must(t, err)
	dsn.User = url.UserPassword(role, "wrong s3cr3t")
	s.contains(s.refused(postgresDSN+"="+dsn.String()), "password authentication failed")

	dsn.User = url.User(role)
	s.set(postgresDSN+"=", postgresDSN+"_FILE="+s.file(dsn.String()+"\n"), "PINSYNC_POSTGRES_PASSWORD_FILE="+s.file(password+"\n"))
	s.run(0, "status")
	s.run(0, "verify", "handbook")
	s.run(0, "dlq", "list", "handbook")
	s.run(1, "get", "project", guid(1))

	s.exec("GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA chessboard TO %s", role)
	s.wantWorking()
	s.consume(city(2, "", 1))
	s.run(0, "dlq", "discard", "handbook", "--all")
	s.exec("DELETE FROM handbook_cities")
	equal(t, "rows repaired", runJSON[audit](s, 0, "rebuild", "handbook").RepairedRows, 1)
}

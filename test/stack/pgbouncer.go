package stack

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

const pgBouncerConfig = `[databases]
* = host=%s port=%d user=%s password=%s

[pgbouncer]
listen_addr = %s
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
max_client_conn = 500
ignore_startup_parameters = extra_float_digits
`

// PgBouncer pools every database of a PostgreSQL server in transaction mode.
type PgBouncer struct {
	lifecycle

	admin url.URL
}

// StartPgBouncer starts the installed PgBouncer in front of postgres.
func StartPgBouncer(ctx context.Context, postgres *Postgres) (*PgBouncer, error) {
	program, err := findPgBouncer()
	if err != nil {
		return nil, err
	}
	upstream, err := pgx.ParseConfig(postgres.admin.String())
	if err != nil {
		return nil, fmt.Errorf("start PgBouncer: %w", err)
	}
	addr, err := freeAddr(ctx)
	if err != nil {
		return nil, fmt.Errorf("start PgBouncer: %w", err)
	}
	config := fmt.Appendf(nil, pgBouncerConfig,
		upstream.Host, upstream.Port, singleQuoted(upstream.User), singleQuoted(upstream.Password),
		addr.Addr(), addr.Port())

	b := &PgBouncer{admin: postgres.admin}
	b.admin.Host, b.admin.RawQuery = addr.String(), "sslmode=disable"
	err = b.open(ctx, "PgBouncer", func(ctx context.Context, dir string) (instance, error) {
		path := filepath.Join(dir, "pgbouncer.ini")
		if err := os.WriteFile(path, config, 0o600); err != nil {
			return nil, err
		}
		args := []string{program, path}
		if os.Geteuid() == 0 {
			args = []string{program, "--user", unprivilegedUser, path}
		}
		return command{dir: dir, args: args}.serve(ctx, func(ctx context.Context) error {
			return execSQL(ctx, b.admin.String(), "SELECT 1")
		})
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// DSN returns the URL of a database through the pooler.
func (b *PgBouncer) DSN(database string) string { return withDatabase(b.admin, database) }

func findPgBouncer() (string, error) {
	// Debian installs it outside an ordinary user's PATH.
	if path, err := exec.LookPath("/usr/sbin/pgbouncer"); err == nil {
		return path, nil
	}
	path, err := exec.LookPath("pgbouncer")
	if err != nil {
		return "", fmt.Errorf("install PgBouncer (apt install pgbouncer, brew install pgbouncer): %w", err)
	}
	return path, nil
}

func singleQuoted(value string) string {
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}

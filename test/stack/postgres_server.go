package stack

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// postgresData is the data directory, within that of the server.
const postgresData = "data"

// postgresServer launches PostgreSQL through embedded-postgres.
type postgresServer struct {
	prefix     string
	version    embeddedpostgres.PostgresVersion
	supervisor string
	addr       netip.AddrPort
}

func newPostgresServer(ctx context.Context, opts Options) (s postgresServer, err error) {
	if s.prefix, err = postgresPrefix(ctx, opts); err != nil {
		return s, err
	}
	if s.version, err = postgresVersion(ctx, s.prefix); err != nil {
		return s, err
	}
	supervisorDir, err := postgresSupervisor.fetch(ctx, opts)
	if err != nil {
		return s, err
	}
	s.supervisor = filepath.Join(supervisorDir, "embedded-postgres")
	s.addr, err = freeAddr(ctx)
	return s, err
}

func (s postgresServer) client() *Postgres {
	return &Postgres{prefix: s.prefix, admin: url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(postgresAdmin, postgresAdmin),
		Host:     s.addr.String(),
		Path:     "/" + postgresAdmin,
		RawQuery: "sslmode=disable",
	}}
}

func (s postgresServer) launch(ctx context.Context, dir string) (instance, error) {
	config, err := s.config(dir)
	if err != nil {
		return nil, err
	}
	// The library ties the server's whole life to its context, so ctx may reach
	// that one only until the server is up.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, end)
	db := embeddedpostgres.NewDatabase(config)
	err = db.StartContext(life)
	if !detach() || err != nil {
		end()
		return nil, errors.Join(ctx.Err(), err, db.Close())
	}
	return postgresInstance{db}, nil
}

func (s postgresServer) config(dir string) (embeddedpostgres.Config, error) {
	config := embeddedpostgres.DefaultConfig().
		Provider(embeddedpostgres.LocalProvider(s.prefix)).
		Version(s.version).
		Supervisor(s.supervisor).
		Storage(embeddedpostgres.Storage{WorkDir: dir, DataDir: filepath.Join(dir, postgresData)}).
		Port(uint32(s.addr.Port())).
		Username(postgresAdmin).Password(postgresAdmin).Database(postgresAdmin).
		StartParameters(map[string]string{"max_connections": "200"}).
		StartTimeout(startTimeout).
		StopTimeout(stopTimeout)
	if os.Geteuid() != 0 {
		return config, nil
	}

	uid, gid, err := unprivilegedIDs()
	if err != nil {
		return config, err
	}
	config = config.RunAs(embeddedpostgres.User{UID: uid, GID: gid})
	if err := os.Chmod(dir, 0o711); err != nil {
		return config, err
	}
	if !strings.HasPrefix(s.prefix, "/usr") && !strings.HasPrefix(s.prefix, publicCache) {
		return config, nil // It may be private to root, so the copy is needed.
	}
	standIn := filepath.Join(dir, "installation")
	return config.Provider(embeddedpostgres.LocalProvider(standIn)), writePostgresStandIn(standIn, s.prefix)
}

type postgresInstance struct {
	db *embeddedpostgres.EmbeddedPostgres
}

func (p postgresInstance) stop() error { return p.db.Close() }

// kill asks for PostgreSQL's immediate shutdown: every backend dies without a
// checkpoint and the next start replays the log, as after SIGKILL, but no
// backend or shared memory is orphaned.
func (p postgresInstance) kill() error {
	done := p.db.Done()
	if err := p.db.Err(); err != nil {
		return fmt.Errorf("had exited by itself: %w", err)
	}
	pid, err := postmasterPID(p.db.Info().DataDir)
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGQUIT)
	}
	if err != nil {
		return errors.Join(err, p.db.Close())
	}
	<-done
	return nil
}

// signal reaches the postmaster first, so that a frozen one starts no more backends.
func (p postgresInstance) signal(signal syscall.Signal) error {
	pid, err := postmasterPID(p.db.Info().DataDir)
	if err != nil {
		return err
	}
	return errors.Join(syscall.Kill(pid, signal), signalChildren(pid, signal))
}

func postmasterPID(dataDir string) (int, error) {
	content, err := os.ReadFile(filepath.Join(dataDir, "postmaster.pid"))
	if err != nil {
		return 0, err
	}
	firstLine, _, _ := strings.Cut(string(content), "\n")
	return strconv.Atoi(firstLine)
}

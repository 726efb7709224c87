package stack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
)

// PostgresPair is a primary and an asynchronous streaming standby. Nothing fails
// over by itself: a test ends or freezes the primary, and calls Promote.
type PostgresPair struct {
	// Nodes keep their order, whichever is the primary. At first that is Nodes[0].
	Nodes [2]*Postgres

	primary atomic.Int32
}

// StartPostgresPair starts both servers, and returns once the standby answers.
func StartPostgresPair(ctx context.Context, opts Options) (*PostgresPair, error) {
	p := new(PostgresPair)
	var launchers [2]launcher
	for i := range p.Nodes {
		server, err := newPostgresServer(ctx, opts)
		if err != nil {
			return nil, fmt.Errorf("start PostgreSQL: %w", err)
		}
		p.Nodes[i] = server.client()
		launchers[i] = func(ctx context.Context, dir string) (instance, error) {
			if data := filepath.Join(dir, postgresData); p.Nodes[i] == p.Standby() && !exists(data) {
				if err := p.copyPrimary(ctx, data); err != nil {
					return nil, err
				}
			}
			return server.launch(ctx, dir)
		}
	}
	for i, node := range p.Nodes {
		if err := node.open(ctx, "PostgreSQL", launchers[i]); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// Primary returns the node that was promoted last.
func (p *PostgresPair) Primary() *Postgres { return p.Nodes[p.primary.Load()] }

// Standby returns the other node. After Promote it is no standby until Rejoin.
func (p *PostgresPair) Standby() *Postgres { return p.Nodes[1-p.primary.Load()] }

// DSN returns the URL of a database on whichever node takes writes.
func (p *PostgresPair) DSN(database string) string {
	both := p.Nodes[0].admin
	both.Host += "," + p.Nodes[1].admin.Host
	both.RawQuery += "&target_session_attrs=read-write"
	return withDatabase(both, database)
}

// AwaitStandby returns once the standby shows all that is committed by now.
func (p *PostgresPair) AwaitStandby(ctx context.Context) error {
	written, err := queryValue[string](ctx, p.Primary(), "SELECT pg_current_wal_flush_lsn()::text")
	if err != nil {
		return err
	}
	_, err = backoff.Retry(ctx, func() (bool, error) {
		replayed, err := queryValue[bool](ctx, p.Standby(), "SELECT pg_last_wal_replay_lsn() >= '"+written+"'")
		if err == nil && !replayed {
			err = fmt.Errorf("the standby has not reached %s", written)
		}
		return replayed, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(probeInterval)), backoff.WithMaxElapsedTime(time.Minute))
	return err
}

// Promote makes the standby the primary. What it has not received is lost. The
// old primary is left as it is, so one that runs still takes writes.
func (p *PostgresPair) Promote(ctx context.Context) error {
	promoted, err := queryValue[bool](ctx, p.Standby(), "SELECT pg_promote()")
	if err != nil || !promoted {
		return errors.Join(errors.New("the standby was not promoted"), err)
	}
	p.primary.Store(1 - p.primary.Load())
	return nil
}

// Demote crashes the old primary and starts it read-only, on the data that it
// had, so that a test can see what Promote lost.
func (p *PostgresPair) Demote(ctx context.Context) error {
	old := p.Standby()
	if err := old.Kill(); err != nil {
		return err
	}
	data := filepath.Join(old.dir, postgresData)
	return errors.Join(os.WriteFile(filepath.Join(data, "standby.signal"), nil, 0o600), handToPostgres(data), old.Start(ctx))
}

// Rejoin replaces the old primary with a new standby on the same port.
func (p *PostgresPair) Rejoin(ctx context.Context) error {
	old := p.Standby()
	if err := errors.Join(old.Kill(), os.RemoveAll(filepath.Join(old.dir, postgresData))); err != nil {
		return err
	}
	return old.Start(ctx)
}

// Close ends both servers and removes their data.
func (p *PostgresPair) Close() error { return errors.Join(p.Nodes[1].Close(), p.Nodes[0].Close()) }

// copyPrimary makes data the directory of a standby. Its slot keeps the log for
// it while it is down.
func (p *PostgresPair) copyPrimary(ctx context.Context, data string) error {
	primary := p.Primary()
	err := execSQL(ctx, primary.admin.String(),
		"SELECT pg_create_physical_replication_slot('standby', true) WHERE NOT EXISTS (SELECT FROM pg_replication_slots)")
	if err != nil {
		return err
	}
	err = command{args: []string{
		filepath.Join(primary.BinDir(), "pg_basebackup"), "--dbname=" + primary.admin.String(), "--pgdata=" + data,
		"--slot=standby", "--write-recovery-conf", "--checkpoint=fast", "--no-sync",
	}}.run(ctx)
	if err != nil {
		return err
	}
	return handToPostgres(data)
}

// handToPostgres gives what root has made in dir to the account of the server.
func handToPostgres(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	uid, gid, err := unprivilegedIDs()
	if err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, int(uid), int(gid)))
	})
}

func queryValue[T bool | string](ctx context.Context, server *Postgres, query string) (value T, err error) {
	conn, err := pgx.Connect(ctx, server.admin.String())
	if err != nil {
		return value, err
	}
	err = conn.QueryRow(ctx, query).Scan(&value)
	return value, errors.Join(err, conn.Close(ctx))
}

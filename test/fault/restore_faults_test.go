package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

// restorePostgres copies the database, lets the work go on, and puts the copy in its
// place. The instances are not restarted.
func (r *rig) restorePostgres(ctx context.Context, _ int, hold time.Duration) error {
	admin, err := pgx.Connect(ctx, r.primary().DSN("postgres"))
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	run := func(statements ...string) (err error) {
		for i := 0; i < len(statements) && err == nil; i++ {
			_, err = admin.Exec(ctx, statements[i])
		}
		return err
	}
	// A database is copied or renamed only while nobody uses it. The sleep is for the
	// sessions that were let in, and are not listed yet.
	alone := func(statements ...string) error {
		return errors.Join(run("ALTER DATABASE pin ALLOW_CONNECTIONS false", "SELECT pg_sleep(0.2)",
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'pin'"), run(statements...))
	}

	if err := alone("CREATE DATABASE backup TEMPLATE pin", "ALTER DATABASE pin ALLOW_CONNECTIONS true"); err != nil {
		return err
	}
	time.Sleep(500*time.Millisecond + hold/2)
	err = alone("ALTER DATABASE pin RENAME TO abandoned", "ALTER DATABASE backup RENAME TO pin", "ALTER DATABASE abandoned ALLOW_CONNECTIONS true")
	if err != nil {
		return err
	}

	return errors.Join(r.abandon(ctx, r.primary().DSN("abandoned")), run("DROP DATABASE abandoned"))
}

// abandon keeps what the witnesses have seen in a database that is about to go.
func (r *rig) abandon(ctx context.Context, dsn string) error {
	db, err := pgxpool.New(ctx, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	timeline, err := oracle.ReadTimeline(ctx, db)
	r.abandoned = append(r.abandoned, timeline)
	return err
}

// restoreClickHouse backs the tables up under load, the positions first as the runbook
// says, lets the work go on, and puts the old rows back.
func (r *rig) restoreClickHouse(ctx context.Context, _ int, hold time.Duration) error {
	r.clickHouseTables.Lock()
	defer r.clickHouseTables.Unlock()
	tables, err := r.clickHouse[0].Query(ctx, `SELECT name FROM system.tables
		WHERE database = 'pin_dev_stats' AND engine LIKE '%MergeTree' ORDER BY name != 'pinsync_positions'`)
	if err != nil {
		return err
	}
	onEach := func(statements ...string) error {
		for table := range strings.FieldsSeq(tables) {
			// A replica may have fetched the positions, and not yet their rows.
			if err := r.syncClickHouse(ctx); err != nil {
				return err
			}
			for _, statement := range statements {
				if _, err := r.clickHouse[0].Query(ctx, fmt.Sprintf(statement, table)); err != nil {
					return err
				}
			}
		}
		return r.syncClickHouse(ctx)
	}

	if err := onEach("CREATE TABLE default.backup_%[1]s ENGINE = Memory AS SELECT * FROM pin_dev_stats.%[1]s FINAL"); err != nil {
		return err
	}
	time.Sleep(500*time.Millisecond + hold/2)
	return r.cutOff(ctx, []string{"ClickHouse"}, func() error {
		time.Sleep(500 * time.Millisecond) // for the inserts that the server has begun
		return onEach("TRUNCATE TABLE pin_dev_stats.%s", "INSERT INTO pin_dev_stats.%[1]s SELECT * FROM default.backup_%[1]s", "DROP TABLE default.backup_%s")
	})
}

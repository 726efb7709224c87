package fault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

// One row in editEvery gets each sort of edit.
const editEvery = 30

// damageFaults change both stores behind pinsync's back, and mend nothing.
func (r *rig) damageFaults() []fault {
	return []fault{
		{"tables truncated", r.truncateTables},
		{"rows edited, and a column added", func(ctx context.Context, pick int, _ time.Duration) error {
			return errors.Join(r.editRows(ctx, pick%editEvery), r.addColumn(ctx))
		}},
	}
}

func (r *rig) truncateTables(ctx context.Context, pick int, _ time.Duration) error {
	// In another order than that of a save's locks, it would mostly have to give way.
	tables := []string{"chessboard.handbook_cities", "chessboard.handbook_regions, chessboard.handbook_cities"}[pick%2]
	return errors.Join(
		r.onPostgres(ctx, "TRUNCATE "+tables),
		r.onClickHouse(ctx, "TRUNCATE TABLE pin_dev_stats.dim_developer SETTINGS alter_sync = 2"))
}

// editRows renames some rows, gives others a lower version too, and deletes more.
func (r *rig) editRows(ctx context.Context, shift int) error {
	city := fmt.Sprintf("(id + %d) %% %d", shift, editEvery)
	developer := fmt.Sprintf("(cityHash64(DeveloperId) + %d) %% %d", shift, editEvery)
	return errors.Join(
		r.onPostgres(ctx, fmt.Sprintf(`SET LOCAL session_replication_role = replica; -- which the witnesses do not see
			UPDATE chessboard.handbook_cities SET name = '%[1]s', replica_version = greatest(1, replica_version - %[2]s) WHERE %[2]s <= 1;
			DELETE FROM chessboard.handbook_cities WHERE %[2]s = 2`, oracle.EditedName, city)),
		r.onClickHouse(ctx, fmt.Sprintf(`ALTER TABLE pin_dev_stats.dim_developer
			UPDATE Name = '%[1]s', SourceVersion = greatest(1, SourceVersion - %[2]s) WHERE %[2]s <= 1,
			DELETE WHERE %[2]s = 2 SETTINGS mutations_sync = 2`, oracle.EditedName, developer)))
}

// addColumn gives the builders a column that the events fill, and the cities one that they do not.
func (r *rig) addColumn(ctx context.Context) error {
	r.addedColumns++
	column := oracle.SpareField(r.addedColumns)
	return errors.Join(
		r.onPostgres(ctx, "ALTER TABLE chessboard.handbook_cities ADD COLUMN IF NOT EXISTS "+column+" bigint"),
		r.onClickHouse(ctx, "ALTER TABLE pin_dev_stats.dim_builder ADD COLUMN IF NOT EXISTS "+column+" Nullable(Int64) SETTINGS alter_sync = 2"))
}

// onPostgres runs statements in one transaction. It gives way in a deadlock, and tries again.
func (r *rig) onPostgres(ctx context.Context, statements string) error {
	return patiently(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // the server may be frozen
		defer cancel()
		conn, err := pgx.Connect(ctx, r.postgresDSN("pin"))
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, "SET LOCAL lock_timeout = '800ms';"+statements)
		return err
	})
}

func (r *rig) onClickHouse(ctx context.Context, statement string) error {
	r.clickHouseTables.Lock()
	defer r.clickHouseTables.Unlock()
	return patiently(ctx, func(ctx context.Context) error {
		_, err := r.clickHouse[0].Query(ctx, statement)
		return err
	})
}

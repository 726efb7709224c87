package fault

import (
	"context"
	"errors"
	"time"
)

func (r *rig) postgresPairFaults() []fault {
	pair := r.cluster.Postgres
	return append(r.linkFaults("PostgreSQL"),
		fault{"PostgreSQL restarted", restart(func(int) server { return pair.Primary() }, server.Stop)},
		fault{"PostgreSQL crashed", restart(func(int) server { return pair.Primary() }, server.Kill)},
		fault{"PostgreSQL restored", r.restorePostgres},
		fault{"PostgreSQL promoted, primary crashed", r.failOver(func(ctx context.Context, _ time.Duration) error {
			return errors.Join(pair.Primary().Kill(), pair.Promote(ctx))
		})},
		fault{"PostgreSQL promoted, primary silent", r.failOver(func(ctx context.Context, hold time.Duration) error {
			defer time.Sleep(3*time.Second + hold) // longer than the instances wait for a silent host
			return errors.Join(pair.Primary().Freeze(), pair.Promote(ctx))
		})},
		fault{"PostgreSQL promoted, standby behind", r.failOver(func(ctx context.Context, hold time.Duration) error {
			err := pair.Standby().Stop()
			time.Sleep(500*time.Millisecond + hold/2)
			return errors.Join(err, pair.Primary().Kill(), pair.Standby().Start(ctx), pair.Promote(ctx))
		})})
}

// failOver has promote replace the primary, and then makes that the standby. The
// standby is asynchronous, so a promotion loses the last commits as a restore does,
// and is judged like one.
func (r *rig) failOver(promote func(ctx context.Context, hold time.Duration) error) inflict {
	pair := r.cluster.Postgres
	return func(ctx context.Context, _ int, hold time.Duration) error {
		// Or this fault would undo an earlier one, whose effect the oracle counts on.
		if err := pair.AwaitStandby(ctx); err != nil {
			return err
		}
		if err := promote(ctx, hold); err != nil {
			return err
		}
		if err := pair.Demote(ctx); err != nil {
			return err
		}
		return errors.Join(r.abandon(ctx, pair.Standby().DSN("pin")), pair.Rejoin(ctx))
	}
}

package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// keeperSession is how long the stack's ZooKeeper and its clients wait for each other.
const keeperSession = 6 * time.Second

func (r *rig) clickHouseClusterFaults() []fault {
	replica := func(pick int) server { return r.clickHouse[pick%len(r.clickHouse)] }
	keeper := func(int) server { return r.cluster.ClickHouse.ZooKeeper }
	faults := append(r.linkFaults("ClickHouse"),
		fault{"ClickHouse restored", r.restoreClickHouse},
		fault{"ClickHouse replica stopped", outage(replica, server.Stop, 0)},
		fault{"ClickHouse replica crashed", outage(replica, server.Kill, 0)},
		fault{"ClickHouse replica frozen", outage(replica, server.Freeze, time.Second)},
		fault{"ClickHouse fetches stopped", r.stopFetches(false)},
		fault{"ClickHouse fetches stopped, other replica crashed", r.stopFetches(true)},
		fault{"ZooKeeper stopped", outage(keeper, server.Stop, 0)},
		fault{"ZooKeeper frozen", outage(keeper, server.Freeze, keeperSession-time.Second)})
	for i, f := range faults {
		faults[i].inflict = func(ctx context.Context, pick int, hold time.Duration) error {
			defer r.awaitDimension(ctx)
			return f.inflict(ctx, pick, hold)
		}
	}
	return faults
}

// shortenBackoff has a replica retry a failed fetch within a second, where by default it may
// wait a minute. Older servers lack these settings, and do not wait.
func (r *rig) shortenBackoff(ctx context.Context) error {
	for _, replica := range r.clickHouse {
		statements, err := replica.Query(ctx, `SELECT concat('ALTER TABLE pin_dev_stats.', table, ' MODIFY SETTING ', name, ' = 1000')
			FROM system.replicas AS r, system.merge_tree_settings AS s WHERE name LIKE 'max_postpone_time_for_failed_replicated%'`)
		if err != nil {
			return err
		}
		for statement := range strings.Lines(statements) {
			if _, err := replica.Query(ctx, statement); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitDimension gives the instances time to save a position. A replica takes seconds to
// recover, so without it most faults would find nothing at work. It does not insist, since a
// fault elsewhere may be in the way.
func (r *rig) awaitDimension(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, keeperSession)
	defer cancel()
	saved := fmt.Sprint("SELECT count() > 0 FROM pin_dev_stats.pinsync_positions WHERE startsWith(DimensionTable, 'dim_developer') AND SavedAt >= ", time.Now().Unix())
	for ; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
		if found, _ := r.clickHouse[0].Query(ctx, saved); found == "1" {
			return
		}
	}
}

// outage is restart with a wait, of at least so long, before the server is back.
func outage(choose func(pick int) server, end func(server) error, least time.Duration) inflict {
	return func(ctx context.Context, pick int, hold time.Duration) error {
		s := choose(pick)
		err := end(s)
		time.Sleep(least + hold)
		return errors.Join(err, s.Start(ctx))
	}
}

// stopFetches lets a replica fall behind. If the other then crashes, the instances are
// left with one that lacks rows which they have stored.
func (r *rig) stopFetches(crashOther bool) inflict {
	return func(ctx context.Context, pick int, hold time.Duration) error {
		behind, other := r.clickHouse[pick%2], r.clickHouse[1-pick%2]
		// Half the time the positions still arrive, and only the rows do not.
		tables := []string{"", " pin_dev_stats.dim_developer"}[pick/2%2]
		_, err := behind.Query(ctx, "SYSTEM STOP FETCHES"+tables)
		time.Sleep(time.Second + hold/2)
		if crashOther {
			err = errors.Join(err, outage(func(int) server { return other }, server.Kill, 0)(ctx, pick, hold))
		}
		_, started := behind.Query(ctx, "SYSTEM START FETCHES"+tables)
		return errors.Join(err, started)
	}
}

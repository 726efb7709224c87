package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

const catchUpPoll = 20 * time.Millisecond

// errBehind means that a server lacks rows that another has acknowledged.
var errBehind = errors.New("is behind its replicas, which is no drift: wait for it or use another; if one is gone for good, SYSTEM DROP REPLICA")

// backlog is the numbers of a replica's entries, in its table's log or in its own queue, that
// it has yet to deal with.
type backlog struct {
	Replica     string
	First, Last int64
}

// cutOff holds in system.replicas for one without its Keeper, which cannot know what it lacks.
const cutOff = "is_readonly OR zookeeper_exception != ''"

// A replica first copies a log entry to its queue, and later fetches the part. Each statement
// takes a system table and a condition.
var backlogSQL = []struct{ table, statement string }{
	{"system.replicas", `SELECT concat(table, ' on ', replica_name, ' of ', zookeeper_path), log_pointer, log_max_index
		FROM %s WHERE %s AND (log_pointer <= log_max_index AND log_max_index > 0 OR ` + cutOff + ")"},
	{"system.replication_queue", `SELECT concat(table, ' on ', replica_name) AS replica, min(toInt64(substring(node_name, 7)) AS entry), max(entry)
		FROM %s WHERE %s AND type NOT IN ('MERGE_PARTS', 'MUTATE_PART') AND source_replica != replica_name GROUP BY replica`},
}

// catchUp waits until the session's server has every row that any replica had acknowledged at
// the call. SYSTEM SYNC REPLICA does the same, but is not for a read-only user.
func (t *Table[R]) catchUp(ctx context.Context, session *native.Session, s *shape, patience time.Duration) error {
	db, deadline := t.db.through(session.Pool), time.Now().Add(patience)
	for _, step := range backlogSQL {
		statement := fmt.Sprintf(step.statement, s.stored.everyReplica(step.table), t.replicaCondition(s))
		if s.stored.distributed() { // A replica that is down serves no read.
			statement += " SETTINGS skip_unavailable_shards = 1"
		}
		waiting, err := query[backlog](ctx, db, statement)
		for err == nil && len(waiting) > 0 {
			if time.Now().After(deadline) {
				return fmt.Errorf("%s, as seen from %s, %w", waiting[0].Replica, session.Addr(), errBehind)
			}
			select {
			case <-time.After(catchUpPoll):
			case <-ctx.Done():
			}
			var now []backlog
			now, err = query[backlog](ctx, db, statement)
			waiting = slices.DeleteFunc(waiting, func(was backlog) bool {
				return !slices.ContainsFunc(now, func(is backlog) bool { return is.Replica == was.Replica && is.First <= was.Last })
			})
		}
		if err != nil {
			return t.db.unlessHidden(err)
		}
	}
	return nil
}

// replicaCondition picks from a system table the replicas of the rows and of the ledger.
func (t *Table[R]) replicaCondition(s *shape) string {
	return fmt.Sprintf("(database = %s AND table = %s OR database = %s AND table = %s)",
		textLiteral(s.stored.storage.Database), textLiteral(s.stored.storage.Name), nameLiteral(t.db.name), nameLiteral(ledgerTable))
}

// onCurrentReplica runs read where nothing is missing for lag, or says why it cannot.
func (t *Table[R]) onCurrentReplica(ctx context.Context, s *shape, read func(*DB) error) error {
	if !s.stored.replicated() {
		return read(t.db)
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	if err := t.catchUp(ctx, session, s, t.db.config.Timeout); err != nil {
		return err
	}
	return read(t.db.through(session.Pool))
}

// unlessHidden lets a deployment that knows of no replicas go on without the right to see them.
func (db *DB) unlessHidden(err error) error {
	if hasCode(err, codeAccessDenied) && db.hosts == 1 && db.config.Cluster == "" && db.config.Quorum == 0 {
		return nil
	}
	return err
}

// Package replica tells whether a server has the rows that its replicas have acknowledged.
package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
)

const pollInterval = 20 * time.Millisecond

// ErrBehind means that a server lacks rows that another has acknowledged.
var ErrBehind = errors.New("is behind its replicas, which is no drift: wait for it or use another; if one is gone for good, SYSTEM DROP REPLICA")

// cutOff holds in system.replicas for one without its Keeper, which cannot know what it lacks.
const cutOff = "is_readonly OR zookeeper_exception != ''"

// Set is the replicas of some tables that are read together.
type Set struct {
	main   catalog.Table
	tables []catalog.FullName
	// condition selects their rows of a system table.
	condition string
}

// Of returns the replicas of main and of others. It has none unless main is replicated.
func Of(main catalog.Table, others ...catalog.FullName) Set {
	tables := append([]catalog.FullName{main.Storage}, others...)
	conditions := make([]string, len(tables))
	for i, table := range tables {
		conditions[i] = table.Condition("table")
	}
	return Set{main: main, tables: tables, condition: "(" + strings.Join(conditions, " OR ") + ")"}
}

// backlog is the numbers of the first and the last entry that a replica has yet to deal with.
type backlog struct {
	Replica     string
	First, Last int64
}

// backlogSQL returns the statements that select the backlogs. A replica first copies an entry of
// its table's log to its own queue, and later fetches the part.
func (s Set) backlogSQL() []string {
	from := func(system string) string { return system }
	settings := ""
	if s.main.Distributed() { // A read may reach any replica that is up.
		from = func(system string) string { return "clusterAllReplicas(" + s.main.Cluster + ", " + system + ")" }
		settings = " SETTINGS skip_unavailable_shards = 1"
	}
	log := "SELECT concat(table, ' on ', replica_name, ' of ', zookeeper_path), log_pointer, log_max_index\n" +
		"FROM " + from("system.replicas") + " WHERE " + s.condition + "\n" +
		"AND (log_pointer <= log_max_index AND log_max_index > 0 OR " + cutOff + ")"
	queue := "SELECT concat(table, ' on ', replica_name) AS replica, min(toInt64(substring(node_name, 7)) AS entry), max(entry)\n" +
		"FROM " + from("system.replication_queue") + " WHERE " + s.condition + "\n" +
		"AND type NOT IN ('MERGE_PARTS', 'MUTATE_PART') AND source_replica != replica_name GROUP BY replica"
	return []string{log + settings, queue + settings}
}

// CatchUp waits until the session's server has every row that any replica had acknowledged at
// the call, or returns ErrBehind. SYSTEM SYNC REPLICA does the same, but is not for a read-only user.
func (s Set) CatchUp(ctx context.Context, session database.Session, timeout time.Duration) error {
	if !s.main.Replicated() {
		return nil
	}
	deadline := time.Now().Add(timeout)
	for _, statement := range s.backlogSQL() {
		if err := drain(ctx, session, statement, deadline); err != nil {
			return s.NameGrants(err)
		}
	}
	return nil
}

// AssertCurrentSQL returns statements for a script, which fail unless the server has every row of
// the table that its replicas have acknowledged. They pass if the table does not exist.
func AssertCurrentSQL(table catalog.FullName) []string {
	var statements []string
	for _, backlogs := range Of(catalog.Table{Storage: table}).backlogSQL() {
		statements = append(statements, fmt.Sprintf("SELECT throwIf(count() > 0, '%s is behind its replicas: try again later') FROM (\n%s)", table.Table, backlogs))
	}
	return statements
}

// drain waits for the entries that statement selects at first, and not for later ones.
func drain(ctx context.Context, session database.Session, statement string, deadline time.Time) error {
	waiting, err := database.Query[backlog](ctx, session.DB, statement)
	if err != nil {
		return err
	}
	for len(waiting) > 0 {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s, as seen from %s, %w", waiting[0].Replica, session.Addr(), ErrBehind)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
		current, err := database.Query[backlog](ctx, session.DB, statement)
		if err != nil {
			return err
		}
		waiting = slices.DeleteFunc(waiting, func(b backlog) bool { return b.doneBy(current) })
	}
	return nil
}

// doneBy reports whether none of b's entries is in the current backlogs.
func (b backlog) doneBy(current []backlog) bool {
	return !slices.ContainsFunc(current, func(now backlog) bool { return now.Replica == b.Replica && now.First <= b.Last })
}

// HoldsAllRows reports whether the session's server has what the others have stored. It waits a
// little for that, as the other answer costs a reading of the topic.
func (s Set) HoldsAllRows(ctx context.Context, session database.Session) (bool, error) {
	if !s.main.Replicated() {
		return false, nil
	}
	err := s.CatchUp(ctx, session, session.Timeout/6)
	if errors.Is(err, ErrBehind) {
		return false, nil
	}
	return err == nil, err
}

// OnCurrent runs read where nothing is missing for lag, or says why it cannot.
func (s Set) OnCurrent(ctx context.Context, db *database.DB, read func(*database.DB) error) error {
	if !s.main.Replicated() {
		return read(db)
	}
	session, err := db.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	if err := s.CatchUp(ctx, session, db.Timeout); err != nil {
		return err
	}
	return read(session.DB)
}

// NameGrants adds the cure to a refusal to show the replicas. Without them, a position could
// cover rows that the server lacks.
func (s Set) NameGrants(err error) error {
	if !database.HasCode(err, database.CodeAccessDenied) {
		return err
	}
	grants := "SELECT ON system.replicas and SELECT ON system.replication_queue"
	if s.main.Distributed() {
		grants += ", and REMOTE, CREATE TEMPORARY TABLE ON *.*"
	}
	return fmt.Errorf("table %s is replicated, so this user must see whether a replica lags: grant it %s: %w", s.main.Name, grants, err)
}

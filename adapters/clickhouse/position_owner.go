package clickhouse

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/ports"
)

// owner says whose positions are a table's, as a session's server has it. Its DimensionTable is
// the table's name, and then after slashes:
//
//   - the UUID of a declared table, which is made again without us;
//   - how many parts its replicas have given up for lost, which starts the positions afresh;
//   - the server that holds the rows, since positions and rows are replicated apart.
type owner struct {
	table string
	// server is empty if every server that has the positions has the rows as well.
	server    string
	lostParts int64
}

func (o owner) String() string {
	if o.server == "" {
		return o.table
	}
	return o.table + "/at-" + o.server
}

// condition selects what any server has saved.
func (o owner) condition() string {
	return fmt.Sprintf("(DimensionTable = '%[1]s' OR startsWith(DimensionTable, '%[1]s/at-'))", o.table)
}

func (t *Table[R]) ownerOn(ctx context.Context, session *native.Session, s *shape) (owner, error) {
	o := owner{table: t.spec.Name}
	if s.stored.sameOnEveryServer() {
		return o, nil
	}
	if t.declared() && !s.stored.replicated() && s.stored.ID != uuid.Nil { // Replicas may each have their own.
		o.table += "/" + s.stored.ID.String()
	}
	if s.sharedPositions {
		o.server = session.Server
	}
	var err error
	if o.lostParts, err = t.checkReplica(ctx, session, s); err != nil {
		return owner{}, err
	}
	if t.bases.begin(o.lostParts); o.lostParts > 0 {
		o.table += fmt.Sprint("/lost-", o.lostParts)
	}
	return o, nil
}

// checkReplica returns an error if the session's server has lost its Keeper, and has the pool
// try another.
func (t *Table[R]) checkReplica(ctx context.Context, session *native.Session, s *shape) (lostParts int64, err error) {
	if !s.stored.replicated() {
		return 0, nil
	}
	type replica struct {
		Table     string
		CutOff    bool
		LostParts int64
	}
	replicas, err := query[replica](ctx, t.db.through(session.Pool),
		"SELECT table, "+cutOff+", lost_part_count FROM system.replicas WHERE "+t.replicaCondition(s))
	for _, r := range replicas {
		if lostParts += r.LostParts; r.CutOff {
			session.Leave()
			return 0, fmt.Errorf("the replica of %s on %s is read-only, as when it cannot reach its Keeper: %w", r.Table, session.Addr(), ports.ErrUnavailable)
		}
	}
	return lostParts, t.db.unlessHidden(err)
}

// holdsAllRows reports whether the session's server has what the others have stored. It waits a
// little for that, as the other answer costs a reading of the topic.
func (t *Table[R]) holdsAllRows(ctx context.Context, session *native.Session, s *shape) (bool, error) {
	if !s.stored.replicated() {
		return false, nil
	}
	err := t.catchUp(ctx, session, s, t.db.config.Timeout/6)
	if errors.Is(err, errBehind) {
		return false, nil
	}
	return err == nil, err
}

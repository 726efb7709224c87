package replica

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/ports"
)

// Status is what the replicas of a Set have in common.
type Status struct {
	// Path is where Keeper has the main table. Servers with different ones share no rows.
	Path string
	// LostParts is how many parts the replicas have given up.
	LostParts int64
}

// Statuses are what one server says of the replicas of some Sets.
type Statuses struct {
	addr string
	rows []statusRow
}

type statusRow struct {
	catalog.FullName
	Path      string
	CutOff    bool
	LostParts int64
}

// Condition is how s is asked for among Statuses. It is empty if s has no replicas.
func (s Set) Condition() string {
	if !s.main.Replicated() {
		return ""
	}
	return s.condition
}

// ReadStatuses is StatusesOn the server in use.
func ReadStatuses(ctx context.Context, db *database.DB, conditions []string) (Statuses, error) {
	session := db.LazySession()
	defer session.End()
	return StatusesOn(ctx, session, conditions)
}

// StatusesOn reads those of the Sets with these conditions. If the session's server has lost its
// Keeper, it has the pool try another.
func StatusesOn(ctx context.Context, session database.Session, conditions []string) (Statuses, error) {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition string) bool { return condition == "" })
	if len(conditions) == 0 {
		return Statuses{}, nil
	}
	// The queue adds no row, but a missing right to it then shows now, and not first in a failover.
	rows, err := database.Query[statusRow](ctx, session.DB,
		"SELECT database, table, zookeeper_path, "+cutOff+", lost_part_count FROM system.replicas WHERE "+strings.Join(conditions, " OR ")+
			" UNION ALL SELECT database, table, '', 0, 0 FROM system.replication_queue WHERE false")
	if err != nil {
		return Statuses{}, err
	}
	if slices.ContainsFunc(rows, func(r statusRow) bool { return r.CutOff }) {
		session.Leave()
	}
	return Statuses{addr: session.Addr(), rows: rows}, nil
}

// StatusIn picks that of s, or returns an error if its server has lost its Keeper.
func (s Set) StatusIn(all Statuses) (Status, error) {
	if !s.main.Replicated() {
		return Status{}, nil
	}
	var status Status
	for _, r := range all.rows {
		if !slices.Contains(s.tables, r.FullName) {
			continue
		}
		if r.CutOff {
			return Status{}, fmt.Errorf("the replica of %s on %s is read-only, as when it cannot reach its Keeper: %w", r.Table, all.addr, ports.ErrUnavailable)
		}
		if r.FullName == s.main.Storage {
			status.Path = r.Path
		}
		status.LostParts += r.LostParts
	}
	if status.Path == "" {
		return Status{}, fmt.Errorf("table %s is replicated, but system.replicas on %s does not show it to this user: drop any row policy that hides it",
			s.main.Name, all.addr)
	}
	return status, nil
}

// Check returns the Status of s on the session's server.
func (s Set) Check(ctx context.Context, session database.Session) (Status, error) {
	all, err := StatusesOn(ctx, session, []string{s.Condition()})
	if err != nil {
		return Status{}, s.NameGrants(err)
	}
	return s.StatusIn(all)
}

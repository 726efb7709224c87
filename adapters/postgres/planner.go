package postgres

import (
	"context"
	"fmt"
)

const (
	// ourSettings has each statement planned once, on an index. Statistics lag far behind
	// a bootstrap, and would have each batch scan the whole of a growing table. For the
	// same reason our joins say "id BETWEEN u.id AND u.id": unlike "=", it leaves the
	// planner nothing but one index probe for each row.
	ourSettings = `SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off; ` + noHiddenRows

	// noHiddenRows has the server fail a statement that row-level security would filter. It is
	// not undone for the host's SQL, since a rename must not miss projects there either.
	noHiddenRows = `SET LOCAL row_security = off`

	// The host's values are put aside on the server, which takes no round trip of its
	// own. SET TO DEFAULT would lose those that the host has set on its connection.
	saveHostSettings = `SELECT set_config('pinsync.enable_seqscan', current_setting('enable_seqscan'), true),
		set_config('pinsync.plan_cache_mode', current_setting('plan_cache_mode'), true),
		set_config('pinsync.jit', current_setting('jit'), true); `
	restoreHostSettings = `SELECT set_config('enable_seqscan', current_setting('pinsync.enable_seqscan'), true),
		set_config('plan_cache_mode', current_setting('pinsync.plan_cache_mode'), true),
		set_config('jit', current_setting('pinsync.jit'), true)`
)

// author is whose SQL is about to run.
type author int

const (
	pinsync author = iota
	host
)

// planner tracks whose planner settings a transaction of ours is under. They change
// only when the author does, so without a host's store they are made once.
type planner struct {
	shared   bool // with a host's project store
	setFor   author
	deferred bool // the host has written, and its deferred triggers may be waiting
}

// setUp makes the settings that a transaction of ours starts with.
func (s session) setUp(ctx context.Context) error {
	settings := ourSettings
	if s.planner.shared {
		settings = saveHostSettings + ourSettings
	}
	_, err := s.control(ctx, fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = %d; %s", s.cfg.Timeout.Milliseconds()/2, settings))
	if sqlState(err) == noSetting { // on a host's pool, which has not checked the version
		return fmt.Errorf("needs PostgreSQL %d or later: %w", oldestVersion, err)
	}
	return err
}

func (s session) planFor(ctx context.Context, next author) error {
	if s.planner == nil || s.planner.setFor == next {
		return nil
	}
	statement := restoreHostSettings
	if next == pinsync {
		statement = saveHostSettings + ourSettings
	}
	if _, err := s.control(ctx, statement); err != nil {
		return err
	}
	s.planner.setFor = next
	return nil
}

// queryHandingOver is query for a write to a host's table. It is planned under our
// settings, and restores the host's before it touches a row, so that no trigger runs
// under ours: the server tests the outer condition once, before it starts on the write.
func queryHandingOver[T any](ctx context.Context, s session, fields func(*T) []any, write string, args ...any) ([]T, error) {
	if s.planner == nil {
		return query(ctx, s, fields, write, args...)
	}
	rows, err := query(ctx, s, fields,
		"WITH written AS ("+write+") SELECT * FROM written WHERE (SELECT count(*) FROM ("+restoreHostSettings+") AS restored) = 1", args...)
	s.planner.setFor, s.planner.deferred = host, true
	return rows, err
}

// planForDeferred comes before whatever fires deferred triggers.
func (s session) planForDeferred(ctx context.Context) error {
	if s.planner == nil || !s.planner.deferred {
		return nil
	}
	s.planner.deferred = false
	return s.planFor(ctx, host)
}

func (p *planner) share() {
	if p != nil {
		p.shared = true
	}
}

func (p *planner) hostWrote() {
	if p != nil {
		p.deferred = true
	}
}

// savepoint returns what to call on a rollback to this point, which undoes settings too.
func (p *planner) savepoint() (rolledBack func()) {
	if p == nil {
		return func() {}
	}
	before := *p
	return func() { *p = before }
}

package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// OldestVersion is the first PostgreSQL with plan_cache_mode.
const OldestVersion = 12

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
	hostTakesPart bool // so its settings must be saved
	setFor        author
	hostWrote     bool // so its deferred triggers may be waiting
}

// ExpectHostSQL comes before SetUp if a host's statements, triggers or views may run.
func (s Session) ExpectHostSQL() {
	if s.planner != nil {
		s.planner.hostTakesPart = true
	}
}

// SetUp makes the settings that a transaction of ours starts with.
func (s Session) SetUp(ctx context.Context) error {
	settings := ourSettings
	if s.planner.hostTakesPart {
		settings = saveHostSettings + ourSettings
	}
	err := s.control(ctx, fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = %d; %s", s.Timeout.Milliseconds()/2, settings))
	if sqlstate.Of(err) == sqlstate.NoSetting { // on a host's pool, which has not checked the version
		return fmt.Errorf("needs PostgreSQL %d or later: %w", OldestVersion, err)
	}
	return err
}

func (s Session) planFor(ctx context.Context, next author) error {
	if s.planner == nil || s.planner.setFor == next {
		return nil
	}
	statement := restoreHostSettings
	if next == pinsync {
		statement = saveHostSettings + ourSettings
	}
	if err := s.control(ctx, statement); err != nil {
		return err
	}
	s.planner.setFor = next
	return nil
}

// AsHost returns a session whose statements run under the host's settings.
func (s Session) AsHost() Session {
	s.author = host
	return s
}

// WriteHostTable is Query for a write to a host's table. It is planned under our settings,
// and restores the host's before it touches a row, so that no trigger runs under ours: the
// server tests the outer condition once, before it starts on the write.
func WriteHostTable[T any](ctx context.Context, s Session, fields func(*T) []any, write string, args ...any) ([]T, error) {
	if s.planner == nil {
		return Query(ctx, s, fields, write, args...)
	}
	rows, err := Query(ctx, s, fields,
		"WITH written AS ("+write+") SELECT * FROM written WHERE (SELECT count(*) FROM ("+restoreHostSettings+") AS restored) = 1", args...)
	s.planner.setFor = host
	s.NoteHostWrite()
	return rows, err
}

// NoteHostWrite says that a host's table is written, whose triggers may be deferred.
func (s Session) NoteHostWrite() {
	if s.planner != nil {
		s.planner.hostWrote = true
	}
}

// PlanForDeferredTriggers comes before whatever fires them.
func (s Session) PlanForDeferredTriggers(ctx context.Context) error {
	if s.planner == nil || !s.planner.hostWrote {
		return nil
	}
	s.planner.hostWrote = false
	return s.planFor(ctx, host)
}

// savepoint returns what to call on a rollback to this point, which undoes settings too.
func (p *planner) savepoint() (restore func()) {
	if p == nil {
		return func() {}
	}
	before := *p
	return func() { *p = before }
}

// CallBack runs our code in the middle of a host's, whose deadline then starts anew.
type CallBack func(ours func() error) error

// RunHostCode runs fn, whose statements do not pass through s. It gives fn the host's
// settings and a deadline, and classifies its error.
func (s Session) RunHostCode(ctx context.Context, fn func(context.Context, CallBack) error) error {
	if err := s.planFor(ctx, host); err != nil {
		return err
	}
	s.resetWatchdog()
	defer s.resetWatchdog()
	return withWatchdog(ctx, s.Timeout, func(ctx context.Context, watchdog *time.Timer) error {
		return fn(ctx, func(ours func() error) error {
			watchdog.Stop()
			defer watchdog.Reset(s.Timeout)
			s.resetWatchdog()
			defer s.resetWatchdog()
			failure := ours()
			err := s.planFor(ctx, host)
			return cmp.Or(failure, err)
		})
	})
}

package projects

import (
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
)

// liveTest tells a project that is not deleted. In each format, %s is the deleted column.
type liveTest struct {
	condition string
	// indexPredicates are those of a partial index that serves the condition, as the server prints them.
	indexPredicates []string
}

// liveTestFor picks the condition that a soft-deleting application puts in its partial indexes,
// since the planner uses those only for a query that repeats it.
func liveTestFor(deleted foundColumn) liveTest {
	switch {
	case deleted.baseType != "bool":
		return liveTest{"%s IS NULL", []string{"(%s IS NULL)"}}
	case deleted.notNull:
		return liveTest{"NOT %s", []string{"(NOT %s)", "(%s = false)"}}
	default:
		return liveTest{"%s IS NOT TRUE", []string{"(%s IS NOT TRUE)"}}
	}
}

// liveCondition returns the condition that p is not deleted.
func (t projectTable) liveCondition(ctx context.Context, on session.Session) (string, error) {
	if t.columns.Deleted == "" {
		return "true", nil
	}
	test := t.live.Load()
	if test == nil {
		var err error
		test, err = t.readLiveTest(ctx, on)
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf(test.condition, "p."+quote(t.columns.Deleted)), nil
}

// unindexed hides a condition from the planner, for a statement that goes by id. Otherwise it may
// read the whole of a partial index that has the condition, in place of the primary key.
func unindexed(condition string) string { return "coalesce(" + condition + ", false)" }

// readLiveTest looks up the deleted column's type, and remembers the test for it.
func (t projectTable) readLiveTest(ctx context.Context, on session.Session) (*liveTest, error) {
	found, err := t.columnsOf(ctx, on, t.name)
	if err != nil {
		return nil, err
	}
	if err := misfitError(t.misfits(found, tableKind, t.name, []role{t.columns.deletedRole()})); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found, func(c foundColumn) bool { return c.name == t.columns.Deleted })
	test := liveTestFor(found[i])
	t.live.Store(&test)
	return &test, nil
}

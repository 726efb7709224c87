package projects

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// refreshedRow is a project after its refresh, with what its payload is made from.
type refreshedRow[T any] struct {
	lockedRow
	content T
}

// updateNames updates the projects that are still at their version and not deleted, in one
// statement. Of each it also reads the expressions in content, into the targets that fields gives.
func updateNames[T any](
	ctx context.Context, on session.Session, t projectTable, refreshes []project.Refresh, content string, fields func(*T) []any,
) ([]refreshedRow[T], error) {
	live, err := t.liveCondition(ctx, on)
	if err != nil {
		return nil, err
	}
	c := t.columns
	args := []any{
		session.UUIDColumn(refreshes, func(r *project.Refresh) project.ID { return r.ID }),
		session.Column(refreshes, func(r *project.Refresh) int64 { return r.Version }),
		session.Column(refreshes, func(r *project.Refresh) string { return r.RegionName }),
		session.Column(refreshes, func(r *project.Refresh) string { return r.CityName }),
	}
	set := c.assignments()
	if c.UpdatedAt != "" {
		set = append(set, raiseTime(c.UpdatedAt))
		args = append(args, t.relation(t.name), c.UpdatedAt)
	}
	if c.UpdatedBy != "" {
		args = append(args, t.actor)
		set = append(set, fmt.Sprintf("%s = $%d", quote(c.UpdatedBy), len(args)))
	}
	statement := fmt.Sprintf(`
		UPDATE %[1]s SET %[2]s
		FROM (SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::text[]), unnest($4::text[])) AS u(id, version, region_name, city_name)
		WHERE p.%[3]s BETWEEN u.id AND u.id AND %[4]s = u.version AND %[7]s
		RETURNING u.id, %[4]s, %[5]s, statement_timestamp(), %[6]s`,
		t.from(t.name), strings.Join(set, ", "), quote(c.ID), integerOf(c.Version), c.updatedAt(), content, unindexed(live))

	targets := func(r *refreshedRow[T]) []any {
		return append(r.targets(), fields(&r.content)...)
	}
	if t.hostOwned {
		return session.WriteHostTable(ctx, on, targets, statement, args...)
	}
	return session.Query(ctx, on, targets, statement, args...)
}

func (c Columns) assignments() []string {
	set := []string{quote(c.Version) + " = u.version + 1"}
	if c.RegionName != "" {
		set = append(set, setName(c.RegionName, "u.region_name"))
	}
	if c.CityName != "" {
		set = append(set, setName(c.CityName, "u.city_name"))
	}
	return set
}

// setName keeps a NULL, which was read as an empty name, unless the column gets a name.
func setName(name, value string) string {
	return fmt.Sprintf("%s = CASE WHEN p.%[1]s IS NOT NULL OR %[2]s <> '' THEN %[2]s END", quote(name), value)
}

// raiseTime sets a column to now, or one step of its precision past its value if that
// is later, since consumers order by it. $5 and $6 name the table and the column.
// 'epoch' takes the column's type, so a timestamp gets UTC whatever the session's zone.
func raiseTime(name string) string {
	return fmt.Sprintf(`%s = greatest(
		coalesce('epoch', p.%[1]s) + (SELECT make_interval(secs => extract(epoch FROM statement_timestamp()))),
		p.%[1]s + (
			SELECT interval '1 second' / 10 ^ coalesce(nullif(greatest(a.atttypmod, t.typtypmod), -1), 6)
			FROM pg_attribute AS a JOIN pg_type AS t ON t.oid = a.atttypid
			WHERE a.attrelid = to_regclass($5) AND a.attname = $6))`, quote(name))
}

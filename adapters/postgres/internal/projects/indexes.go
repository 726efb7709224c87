package projects

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
)

// IndexWarning implements Table.
func (t projectTable) IndexWarning(ctx context.Context, on session.Session) (string, error) {
	var livePredicates []string
	if t.columns.Deleted != "" {
		test, err := t.readLiveTest(ctx, on)
		if err != nil {
			return "", err
		}
		livePredicates = test.indexPredicates
	}
	statements, err := t.missingIndexes(ctx, on, livePredicates)
	if err != nil || len(statements) == 0 {
		return "", err
	}
	return "an index is missing, so each new or renamed region or city reads the whole project table. Run, one at a time: " +
		strings.Join(statements, "; "), nil
}

// missingIndexes returns statements that build them while the table takes writes. A partitioned table
// refuses CONCURRENTLY, so its partitions come first, and its own statement only adopts their indexes.
func (t projectTable) missingIndexes(ctx context.Context, on session.Session, livePredicates []string) ([]string, error) {
	found, err := t.columnsOf(ctx, on, t.name, livePredicates...)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, c := range found {
		if c.indexed || c.name != t.columns.RegionID && c.name != t.columns.CityID {
			continue
		}
		create := "CREATE INDEX CONCURRENTLY"
		if c.relationKind == partitionedTable {
			create = "CREATE INDEX"
		}
		own = append(own, fmt.Sprintf("%s ON %s (%s)", create, t.relation(t.name), pgx.Identifier{c.name}.Sanitize()))
	}
	slices.Sort(own)
	if len(own) == 0 || found[0].relationKind != partitionedTable {
		return own, nil
	}

	first, err := t.missingInPartitions(ctx, on, livePredicates)
	if err != nil || len(first) == 0 { // Indexes on every partition serve as well.
		return nil, err
	}
	return append(first, own...), nil
}

func (t projectTable) missingInPartitions(ctx context.Context, on session.Session, livePredicates []string) ([]string, error) {
	partitions, err := session.Query(ctx, on, func(p *projectTable) []any { return []any{&p.schema, &p.name} }, `
		SELECT n.nspname::text, c.relname::text
		FROM pg_partition_tree(to_regclass($1)) AS tree JOIN pg_class AS c ON c.oid = tree.relid JOIN pg_namespace AS n ON n.oid = c.relnamespace
		WHERE c.relkind = 'r' ORDER BY 1, 2`, t.relation(t.name))
	if err != nil {
		return nil, err
	}
	var statements []string
	for _, partition := range partitions {
		partition.columns = t.columns
		missing, err := partition.missingIndexes(ctx, on, livePredicates)
		if err != nil {
			return nil, err
		}
		statements = append(statements, missing...)
	}
	return statements, nil
}

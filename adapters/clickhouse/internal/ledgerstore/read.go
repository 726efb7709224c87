package ledgerstore

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Entries returns a group's entries of one kind.
func Entries(ctx context.Context, db *database.DB, group string, kind ledger.Kind) ([]ledger.Entry, error) {
	return read(ctx, db, kindCondition(group, []ledger.Kind{kind}))
}

// EntriesIn returns a group's entries of kinds that lie in ranges, which do not overlap.
func EntriesIn(ctx context.Context, db *database.DB, group string, ranges []ledger.Range, kinds []ledger.Kind) ([]ledger.Entry, error) {
	var entries []ledger.Entry
	for _, condition := range conditions(group, ranges, kinds) {
		found, err := read(ctx, db, condition)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// Extents narrows ranges, one to a partition, to their first and last entry of kinds.
func Extents(ctx context.Context, db *database.DB, group string, ranges []ledger.Range, kinds []ledger.Kind) ([]ledger.Range, error) {
	var extents []ledger.Range
	for _, condition := range conditions(group, ranges, kinds) {
		// FINAL streams, where a GROUP BY of the key would hold every entry.
		found, err := database.Query[ledger.Range](ctx, db, fmt.Sprintf(`SELECT SourceTopic, SourcePartition, min(SourceOffset), max(SourceOffset)
			FROM %s FINAL WHERE %s AND NOT Forgotten GROUP BY SourceTopic, SourcePartition`, db.Qualify(Table.Name), condition))
		if err != nil {
			return nil, err
		}
		extents = append(extents, found...)
	}
	return extents, nil
}

// copiedKeys tells which of keys have a row from the old table.
func copiedKeys(ctx context.Context, db *database.DB, group string, keys []ledger.Key) (map[ledger.Key]bool, error) {
	origins := make([]event.Origin, len(keys))
	for i, key := range keys {
		origins[i] = key.Origin
	}
	copied := map[ledger.Key]bool{}
	for _, condition := range conditions(group, ledger.RangesOf(origins), ledger.Kinds()) {
		entries, err := read(ctx, db, condition+" AND Copied")
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			copied[entry.Key] = true
		}
	}
	return copied, nil
}

// conditions together select a group's entries of kinds that lie in ranges, each entry once.
func conditions(group string, ranges []ledger.Range, kinds []ledger.Kind) []string {
	if len(kinds) == 0 {
		return nil
	}
	all := rangeConditions(ranges)
	for i, inRanges := range all {
		all[i] = kindCondition(group, kinds) + " AND (" + inRanges + ")"
	}
	return all
}

func kindCondition(group string, kinds []ledger.Kind) string {
	literals := make([]string, len(kinds))
	for i, kind := range kinds {
		literals[i] = sqltext.Literal(string(kind))
	}
	return fmt.Sprintf("ConsumerGroup = %s AND Kind IN (%s)", sqltext.Text(group), strings.Join(literals, ", "))
}

func read(ctx context.Context, db *database.DB, condition string) ([]ledger.Entry, error) {
	found, err := database.Query[row](ctx, db, fmt.Sprintf(`SELECT %[1]s, latest.1, latest.2, latest.3, latest.4, latest.5 FROM (
		SELECT %[1]s, argMax((%[2]s, Copied, Forgotten), (NOT Copied, _block_number)) AS latest FROM %[3]s
		WHERE %[4]s GROUP BY %[1]s) WHERE NOT latest.5`,
		keyColumns, valueColumns, db.Qualify(Table.Name), condition))
	if err != nil {
		return nil, err
	}
	entries := make([]ledger.Entry, len(found))
	for i, r := range found {
		entries[i] = r.entry()
	}
	return entries, nil
}

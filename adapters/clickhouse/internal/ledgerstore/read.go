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

// KindQuestion asks for a group's entries of one kind.
type KindQuestion struct {
	Group string
	Kind  ledger.Kind
}

// ByKind has the answer to each KindQuestion.
type ByKind map[KindQuestion][]ledger.Entry

// Entries answers questions in one statement.
func Entries(ctx context.Context, db *database.DB, questions []KindQuestion) (ByKind, error) {
	var (
		groups []string
		kinds  []ledger.Kind
	)
	for _, q := range questions {
		groups = append(groups, q.Group)
		kinds = append(kinds, q.Kind)
	}
	found, err := readRows(ctx, db, kindCondition(groups, kinds))
	answers := ByKind{}
	for _, r := range found {
		q := KindQuestion{r.ConsumerGroup, r.Kind}
		answers[q] = append(answers[q], r.entry())
	}
	return answers, err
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

// RangeQuestion is a condition that selects some of a group's entries.
type RangeQuestion string

// RangeQuestions together ask for a group's entries of kinds in ranges. The same ranges give the same questions.
func RangeQuestions(group string, ranges []ledger.Range, kinds []ledger.Kind) []RangeQuestion {
	var questions []RangeQuestion
	for _, condition := range conditions(group, ranges, kinds) {
		questions = append(questions, RangeQuestion(condition))
	}
	return questions
}

// ByGroup has the extents of each group.
type ByGroup map[string][]ledger.Range

// Extents narrows the ranges of questions, one to a group's partition, to their first and last entry.
func Extents(ctx context.Context, db *database.DB, questions []RangeQuestion) (ByGroup, error) {
	type extent struct {
		Group string
		ledger.Range
	}
	asked := make([]string, len(questions))
	for i, q := range questions {
		asked[i] = string(q)
	}
	// FINAL streams, where a GROUP BY of the key would hold every entry.
	found, err := database.Query[extent](ctx, db, fmt.Sprintf(`SELECT ConsumerGroup, SourceTopic, SourcePartition, min(SourceOffset), max(SourceOffset)
		FROM %s FINAL WHERE (%s) AND NOT Forgotten GROUP BY ConsumerGroup, SourceTopic, SourcePartition`, db.Qualify(Table.Name), strings.Join(asked, " OR ")))
	extents := ByGroup{}
	for _, e := range found {
		extents[e.Group] = append(extents[e.Group], e.Range)
	}
	return extents, err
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
		all[i] = kindCondition([]string{group}, kinds) + " AND (" + inRanges + ")"
	}
	return all
}

func kindCondition(groups []string, kinds []ledger.Kind) string {
	return fmt.Sprintf("ConsumerGroup IN (%s) AND Kind IN (%s)", sqltext.Texts(groups), sqltext.Texts(kinds))
}

func read(ctx context.Context, db *database.DB, condition string) ([]ledger.Entry, error) {
	found, err := readRows(ctx, db, condition)
	entries := make([]ledger.Entry, len(found))
	for i, r := range found {
		entries[i] = r.entry()
	}
	return entries, err
}

// readRows returns the row that counts of each key, unless that is a tombstone.
func readRows(ctx context.Context, db *database.DB, condition string) ([]row, error) {
	return database.Query[row](ctx, db, fmt.Sprintf(`SELECT %[1]s, latest.1, latest.2, latest.3, latest.4, latest.5 FROM (
		SELECT %[1]s, argMax((%[2]s, Copied, Forgotten), (NOT Copied, _block_number)) AS latest FROM %[3]s
		WHERE %[4]s GROUP BY %[1]s) WHERE NOT latest.5`,
		keyColumns, valueColumns, db.Qualify(Table.Name), condition))
}

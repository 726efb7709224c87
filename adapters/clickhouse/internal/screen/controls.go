package screen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// sample is data to evaluate rules over.
type sample struct {
	rows []numberedRow
	// derive, unless it is nil, selects other data, given the table that has rows.
	derive func(table string) string
	// mustReach is set in a control, which proves nothing if a filter or a join drops it.
	mustReach bool
}

func (d sample) selectSQL(table string) string {
	if d.derive != nil {
		return d.derive(table)
	}
	return "SELECT * FROM " + table
}

var errDictionary = errors.New("a dictionary cannot be read")

// unconfirmed returns what it means that confirming raised has ended in err, which may be nil.
func unconfirmed(raised *ports.Objection, err error) error {
	if errors.Is(err, event.ErrRefusesAll) || errors.Is(err, event.ErrRefusalEnded) || errors.Is(err, errDictionary) {
		return fmt.Errorf("a row was refused, but %w: %w", err, raised)
	}
	return err
}

// confirmOwn needs no control but an empty one, as nothing but the row can make these rules fail.
func (s *screening) confirmOwn(ctx context.Context, rules []rule, row numberedRow) error {
	if err := s.checkRunnable(ctx, rules, row); err != nil {
		return err
	}
	err := s.evaluate(ctx, rules, []numberedRow{row})
	switch {
	case err == nil:
		return event.ErrRefusalEnded
	case database.MayBeData(err):
		return nil
	}
	return err
}

// confirmOutside wants r to pass with other data.
func (s *screening) confirmOutside(ctx context.Context, r rule, row numberedRow) error {
	statement := r.reachedSQL()
	// A control may pass a dictionary by, in the other branch of an if.
	for _, name := range dictionaries(statement) {
		_, err := s.db.Pool.Query(ctx, "SELECT '' FROM dictionary("+sqltext.Literal(name)+") LIMIT 1")
		if database.HasCode(err, database.CodeAccessDenied) { // A view may read it with its definer's rights.
			continue
		}
		if err != nil {
			return fmt.Errorf("%w (%s)", errDictionary, name)
		}
	}
	err := s.checkRunnable(ctx, []rule{r}, row)
	if database.IsBadValue(err) { // With no rows, the value is another table's.
		return event.ErrRefusesAll
	}
	if err != nil {
		return err
	}
	controls := slices.Concat(s.batchControls(row), s.storedControls(row), s.madeControls(row))
	return event.Confirm(sample{rows: []numberedRow{row}}, controls, func(data sample) (bool, error) {
		reached, err := s.query(ctx, data, statement)
		if database.MayBeData(err) {
			return false, nil
		}
		return len(reached) > 0 || !data.mustReach, err
	})
}

// checkRunnable fails if rules fail with no rows at all. An insert may still be able to run them.
func (s *screening) checkRunnable(ctx context.Context, rules []rule, row numberedRow) error {
	none := sample{rows: []numberedRow{row}, derive: func(table string) string { return "SELECT * FROM " + table + " LIMIT 0" }}
	_, err := s.query(ctx, none, violationsSQL(rules))
	return err
}

func (s *screening) batchControls(row numberedRow) []sample {
	others := slices.DeleteFunc(slices.Clone(s.suspects), func(other numberedRow) bool { return other.index == row.index || s.refused(other) })
	var controls []sample
	for _, other := range event.Spread(others) {
		controls = append(controls, sample{rows: []numberedRow{other}, mustReach: true})
	}
	return controls
}

// storedSlices are tried as a whole, since a filter may let few rows through, and singly, since
// a row that a view has refused may be among them.
var storedSlices = []string{"1000", "1", "1 OFFSET 1", "1 OFFSET 10", "1 OFFSET 100", "1 OFFSET 1000"}

func (s *screening) storedControls(row numberedRow) []sample {
	selected := []string{"toInt64(0) AS " + indexColumn.Name}
	for _, name := range s.sent() {
		selected = append(selected, sqltext.Quote(name))
	}
	var controls []sample
	for _, slice := range storedSlices {
		stored := fmt.Sprintf("SELECT %s FROM %s LIMIT %s", strings.Join(selected, ", "), s.db.Qualify(s.shape.Table.Name), slice)
		controls = append(controls, sample{rows: []numberedRow{row}, derive: func(string) string { return stored }, mustReach: true})
	}
	return controls
}

// likelyTexts are what expressions commonly parse. The first also stands for a number.
var likelyTexts = []string{"1", "2000-01-01 00:00:00", "00000000-0000-4000-8000-000000000001", "192.0.2.1"}

// madeControls are row with another value in one column. They serve while the table is empty.
func (s *screening) madeControls(row numberedRow) []sample {
	var controls []sample
	for i, text := range likelyTexts {
		for _, name := range s.sent() {
			c, _ := s.shape.Table.Column(name)
			if i > 0 && !strings.Contains(c.Type, "String") {
				continue
			}
			replaced := fmt.Sprintf("SELECT * REPLACE (CAST(materialize('%s'), %s) AS %s) FROM ", text, sqltext.Literal(c.Type), sqltext.Quote(name))
			controls = append(controls, sample{rows: []numberedRow{row}, derive: func(table string) string { return replaced + table }, mustReach: true})
		}
	}
	return controls
}

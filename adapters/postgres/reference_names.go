package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// namesQueries are expanded ahead of time, since every save runs one.
type namesQueries struct {
	// inTurn returns no row, and locks none, if the transaction has run out of turns.
	inTurn    string
	outOfTurn string
}

func newNamesQueries(cfg Config) namesQueries {
	return namesQueries{
		inTurn:    cfg.expand(selectNames(shareTurn+" IS NOT NULL") + " AND " + hasTurns(2)),
		outOfTurn: cfg.expand(selectNames("true")),
	}
}

// selectNames has no name for a record that is missing, archived or under another parent. The
// server spends more on setting up columns and joins than on the locks, so it has few. The
// subqueries run in the order written, which is key order.
func selectNames(takeTurn string) string {
	return fmt.Sprintf(`SELECT name,
		(SELECT CASE WHEN %s AND NOT is_archived AND (country_id = $1) IS NOT FALSE THEN name END
			FROM {schema}.handbook_regions WHERE id = $2 FOR SHARE),
		(SELECT CASE WHEN %[1]s AND NOT is_archived AND (country_id = $1 AND region_id = $2) IS NOT FALSE THEN name END
			FROM {schema}.handbook_cities WHERE id = $3 FOR SHARE),
		(SELECT name FROM {schema}.handbook_currencies WHERE id = $4 AND NOT is_archived)
		FROM {schema}.handbook_countries WHERE id = $1 AND NOT is_archived`, takeTurn)
}

func (t *transaction) ReadNames(ctx context.Context, refs handbook.References) (handbook.Names, bool, error) {
	var row struct {
		country, region, city, currency pgtype.Text
		found                           bool
	}
	currencyID := pgtype.Int8{Int64: refs.CurrencyID, Valid: refs.CurrencyID != 0}
	read := func(statement string) error {
		return t.eachRow(ctx, statement, []any{refs.CountryID, refs.RegionID, refs.CityID, currencyID},
			[]any{&row.country, &row.region, &row.city, &row.currency}, func() { row.found = true })
	}
	var err error
	if !t.outOfTurns {
		err = read(t.store.names.inTurn)
	}
	if err == nil && !row.found {
		err = read(t.store.names.outOfTurn)
		t.outOfTurns = row.found
	}
	if err != nil || !row.country.Valid || !row.region.Valid || !row.city.Valid || row.currency.Valid != currencyID.Valid {
		return handbook.Names{}, false, err
	}
	return handbook.Names{Country: row.country.String, Region: row.region.String, City: row.city.String, Currency: row.currency.String}, true, nil
}

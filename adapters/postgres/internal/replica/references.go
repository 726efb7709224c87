package replica

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// References is the replica in a transaction that saves a project.
type References struct {
	on    session.Session
	names *namesQueries
}

// ReferencesIn returns the records that a save refers to, as its transaction sees them.
func (s *Store) ReferencesIn(on session.Session) References { return References{on, &s.names} }

// ReadReferences implements ports.SaveTx.
func (r References) ReadReferences(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error) {
	var all []handbook.Record
	for _, key := range keys {
		records, err := r.read(ctx, key)
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

func (r References) read(ctx context.Context, key handbook.Key) ([]handbook.Record, error) {
	if !key.Kind.IsPlace() {
		return recordsByKey(ctx, r.on, []handbook.Key{key})
	}
	return lockInTurn(ctx, r.on, key, replicaTable.all, "CASE WHEN "+hasTurns(1)+" THEN "+shareTurn+" END", "FOR SHARE")
}

// namesQueries read a save's names. Each pair has a statement for a transaction with turns left,
// and then one for a transaction without. The one that does not apply returns no row and locks
// none. They are expanded ahead of time, since every save runs one.
type namesQueries struct{ withCurrency, without [2]string }

func newNamesQueries(cfg session.Config) namesQueries {
	both := func(currency string) [2]string {
		return [2]string{
			cfg.Expand(selectNames(currency, shareTurn+" IS NOT NULL", hasTurns(2))),
			cfg.Expand(selectNames(currency, "true", "NOT "+hasTurns(0))),
		}
	}
	return namesQueries{
		withCurrency: both("SELECT name FROM {schema}.handbook_currencies WHERE id = $4 AND NOT is_archived"),
		without:      both("SELECT '' WHERE $4::bigint = 0"), // It needs no grant on the currencies.
	}
}

// selectNames returns NULL, or no row, if a record is missing, archived or under another parent.
// It selects only names, since setting up columns and joins costs the server more than the locks
// do. The subqueries run in the order written, which is key order.
func selectNames(currency, takeTurn, condition string) string {
	return fmt.Sprintf(`SELECT name,
		(SELECT CASE WHEN %[1]s AND NOT is_archived AND (country_id = $1) IS NOT FALSE THEN name END
			FROM {schema}.handbook_regions WHERE id = $2 FOR SHARE),
		(SELECT CASE WHEN %[1]s AND NOT is_archived AND (country_id = $1 AND region_id = $2) IS NOT FALSE THEN name END
			FROM {schema}.handbook_cities WHERE id = $3 FOR SHARE),
		(%[2]s)
		FROM {schema}.handbook_countries WHERE id = $1 AND NOT is_archived AND %[3]s`, takeTurn, currency, condition)
}

// ReadNames implements ports.SaveTx.
func (r References) ReadNames(ctx context.Context, refs handbook.References) (handbook.Names, bool, error) {
	statements := r.names.withCurrency
	if refs.CurrencyID == 0 {
		statements = r.names.without
	}
	var row struct{ country, region, city, currency pgtype.Text }
	args := []any{refs.CountryID, refs.RegionID, refs.CityID, refs.CurrencyID}
	targets := []any{&row.country, &row.region, &row.city, &row.currency}
	for i := 0; i < len(statements) && !row.country.Valid; i++ {
		if err := r.on.EachRow(ctx, statements[i], args, targets, func() {}); err != nil {
			return handbook.Names{}, false, err
		}
	}
	if !row.country.Valid || !row.region.Valid || !row.city.Valid || !row.currency.Valid {
		return handbook.Names{}, false, nil
	}
	return handbook.Names{Country: row.country.String, Region: row.region.String, City: row.city.String, Currency: row.currency.String}, true, nil
}

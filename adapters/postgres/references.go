package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// selectReferences runs for every save, and the server spends more on setting up its columns
// than on its locks, so it has as few as the rules need. The branches run in key order.
var selectReferences = inTurn(2, fmt.Sprintf(`
	SELECT 0, name, is_archived, NULL::bigint, NULL::bigint FROM {schema}.handbook_countries WHERE id = $1
	UNION ALL SELECT 1, name, is_archived, country_id, NULL FROM %s
	UNION ALL SELECT 2, name, is_archived, country_id, region_id FROM %s
	UNION ALL SELECT 3, name, is_archived, NULL, NULL FROM {schema}.handbook_currencies WHERE id = $4`,
	shareLocked("name, is_archived, country_id", "{schema}.handbook_regions", "$2"),
	shareLocked("name, is_archived, country_id, region_id", "{schema}.handbook_cities", "$3")))

// referenceRow is a row of selectReferences.
type referenceRow struct {
	branch              int32
	name                string
	archived            bool
	countryID, regionID pgtype.Int8 // Pointers would be scanned by reflection.
}

func (r *referenceRow) targets() []any {
	return []any{&r.branch, &r.name, &r.archived, &r.countryID, &r.regionID}
}

func (t *transaction) ReadReferences(ctx context.Context, refs handbook.References) ([]handbook.Record, error) {
	currencyID := pgtype.Int8{Int64: refs.CurrencyID, Valid: refs.CurrencyID != 0}
	rows, err := query(ctx, t.session, (*referenceRow).targets, selectReferences, refs.CountryID, refs.RegionID, refs.CityID, currencyID)
	keys := refs.Keys()
	return column(rows, func(r *referenceRow) handbook.Record {
		return handbook.Record{
			Kind: keys[r.branch].Kind, ID: keys[r.branch].ID, Name: r.name, Archived: r.archived,
			CountryID: optional(&r.countryID), RegionID: optional(&r.regionID),
		}
	}), err
}

func optional(id *pgtype.Int8) *int64 {
	if !id.Valid {
		return nil
	}
	return &id.Int64
}

func (t *transaction) ReadReference(ctx context.Context, key handbook.Key) ([]handbook.Record, error) {
	if key.Kind != handbook.Region && key.Kind != handbook.City {
		return t.Read(ctx, []handbook.Key{key})
	}
	table := tableOf(key.Kind)
	columns := table.all().list("")
	return t.selectRecords(ctx, key.Kind, table.all(), inTurn(1, "SELECT "+columns+" FROM "+shareLocked(columns, table.name, "$1")), key.ID)
}

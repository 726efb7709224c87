package memory

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

var _ ports.Places = (*Store)(nil)

// Regions implements ports.Places.
func (s *Store) Regions(ctx context.Context, countryID int64, search handbook.Search) (handbook.Page, error) {
	return s.search(ctx, search, func(r handbook.Record) bool {
		return r.Kind == handbook.Region && r.CountryID != nil && *r.CountryID == countryID
	})
}

// Cities implements ports.Places.
func (s *Store) Cities(ctx context.Context, regionID int64, search handbook.Search) (handbook.Page, error) {
	return s.search(ctx, search, func(r handbook.Record) bool {
		return r.Kind == handbook.City && r.RegionID != nil && *r.RegionID == regionID
	})
}

func (s *Store) search(ctx context.Context, search handbook.Search, among func(handbook.Record) bool) (handbook.Page, error) {
	if err := ctx.Err(); err != nil {
		return handbook.Page{}, err
	}
	var records []handbook.Record
	for _, record := range s.records.snapshot() {
		if among(record) {
			records = append(records, cloneRecord(record))
		}
	}
	return search.Page(records)
}

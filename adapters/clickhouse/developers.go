package clickhouse

import (
	"reflect"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

const developerDDL = `(
    DeveloperId UUID,
    Name String,
    LegalName Nullable(String),
    Status LowCardinality(String),
    LogoFileId Nullable(UUID),
    SourceVersion Int64,
    UpsertedAt DateTime64(9, 'UTC')
)
ENGINE = ReplacingMergeTree(UpsertedAt)
ORDER BY DeveloperId`

// developerRow is a dimension.Developer with tags.
type developerRow struct {
	ID            uuid.UUID        `ch:"DeveloperId"`
	Name          string           `ch:"Name"`
	LegalName     *string          `ch:"LegalName"`
	Status        dimension.Status `ch:"Status,lc"`
	LogoFileID    *uuid.UUID       `ch:"LogoFileId"`
	SourceVersion int64            `ch:"SourceVersion"`
	UpsertedAt    time.Time        `ch:"UpsertedAt"`
}

// This compiles only while the two have the same fields in the same order, so the layout of one
// serves the other and no row is copied.
var _ = developerRow(dimension.Developer{})

// NewDevelopers returns the table dim_developer.
func NewDevelopers(db *DB) *Table[dimension.Developer] {
	table, _ := NewDevelopersIn(db, "dim_developer") // The name is valid.
	return table
}

// NewDevelopersIn is NewDevelopers for a table of another name.
func NewDevelopersIn(db *DB, table string) (*Table[dimension.Developer], error) {
	spec := TableSpec{Name: table, KeyColumn: "DeveloperId", DDL: developerDDL}
	return newStructTable[dimension.Developer](db, spec, reflect.TypeFor[developerRow]())
}

package clickhouse

import (
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/migrate"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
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

// NewDevelopers returns the table dim_developer. Each CheckShape reads the columns that were added to it.
func NewDevelopers(db *DB) *Table[dimension.Developer] {
	table, _ := NewDevelopersIn(db, "dim_developer") // The name is valid.
	return table
}

// NewDevelopersIn is NewDevelopers for a table of another name.
func NewDevelopersIn(db *DB, name string) (*Table[dimension.Developer], error) {
	if err := validateName(name); err != nil {
		return nil, fmt.Errorf("clickhouse: table %q: %w", name, err)
	}
	spec := TableSpec{Name: name, KeyColumn: "DeveloperId", DDL: developerDDL}
	lane := db.database.Lane()
	rowType, err := rows.Developers(lane, spec.roles())
	if err != nil {
		return nil, err
	}
	table := newTable(lane, db.rounds, spec, rowType)
	table.openEnum = migrate.OpenEnum{Column: "Status", Known: dimension.Statuses(), Unknown: string(dimension.Hidden)}
	return table, nil
}

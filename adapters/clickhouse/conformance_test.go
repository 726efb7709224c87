package clickhouse_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

func TestDevelopersConform(t *testing.T) {
	porttest.DimensionStore(t, func(t *testing.T) ports.DimensionStore[dimension.Developer] {
		t.Helper()
		table, _ := migrated(t)
		return table
	})
}

func TestRefusalsConform(t *testing.T) {
	porttest.DimensionRefusals(t, func(t *testing.T) ports.DimensionStore[dimension.Developer] {
		t.Helper()
		table, db := migrated(t)
		db.sql("ALTER TABLE $db.dim_developer ADD CONSTRAINT good CHECK Name != 'Bad'")
		return table
	})
}

func TestADeclaredTableConforms(t *testing.T) {
	porttest.DeclaredDimension(t, func(t *testing.T) ports.DimensionStore[dimension.Record] {
		t.Helper()
		return declare(t, "Name String, Label String DEFAULT upper(Name)").table
	})
}

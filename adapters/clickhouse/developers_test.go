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

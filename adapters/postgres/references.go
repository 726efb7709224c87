package postgres

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func (t *transaction) ReadReference(ctx context.Context, key handbook.Key) ([]handbook.Record, error) {
	if key.Kind != handbook.Region && key.Kind != handbook.City {
		return t.Read(ctx, []handbook.Key{key})
	}
	table := tableOf(key.Kind)
	return t.selectRecords(ctx, key.Kind, table.all(), fmt.Sprintf(
		"SELECT %s FROM (SELECT %[1]s, CASE WHEN %s THEN %s END FROM %s WHERE id = $1 FOR SHARE) AS locked",
		table.all().list(""), hasTurns(1), shareTurn, table.name), key.ID)
}

package postgres

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func (t *transaction) ReadReference(ctx context.Context, key handbook.Key) ([]handbook.Record, error) {
	if key.Kind != handbook.Region && key.Kind != handbook.City {
		return t.Read(ctx, []handbook.Key{key})
	}
	return t.lockInTurn(ctx, key, replicaTable.all, "CASE WHEN "+hasTurns(1)+" THEN "+shareTurn+" END", "FOR SHARE")
}

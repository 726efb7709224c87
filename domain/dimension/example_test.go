package dimension_test

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func ExampleFold() {
	acme, brick := uuid.New(), uuid.New()
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	rows := []dimension.Developer{
		{ID: acme, Name: "Acme Group", SourceVersion: 2, UpsertedAt: noon.Add(time.Minute)},
		{ID: brick, Name: "Brick", SourceVersion: 1, UpsertedAt: noon},
		{ID: acme, Name: "Acme", SourceVersion: 1, UpsertedAt: noon},
		{ID: brick, Name: "Brick & Co", SourceVersion: 2, UpsertedAt: noon},
	}
	for _, i := range dimension.Fold(rows) {
		fmt.Println(i, rows[i].Name)
	}
	// Output:
	// 0 Acme Group
	// 3 Brick & Co
}

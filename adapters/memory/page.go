package memory

import (
	"context"
	"slices"
)

// pageSize is small enough that a test of modest size meets a second page.
const pageSize = 500

func paginate[T any](ctx context.Context, items []T, page func([]T) error) error {
	for chunk := range slices.Chunk(items, pageSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := page(chunk); err != nil {
			return err
		}
	}
	return ctx.Err()
}

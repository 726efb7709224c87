package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// laggingReplica is a table whose other replica has stored as far as furthest.
type laggingReplica struct {
	*memory.Dimension[dimension.Developer]
	furthest event.Positions
}

func (r laggingReplica) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	if r.furthest == nil {
		return r.Positions(ctx, group)
	}
	return r.furthest, nil
}

func TestRemovedEventsAreLostOnlyIfNoReplicaStoredThem(t *testing.T) {
	for name, tc := range map[string]struct {
		furthest, lost int64
	}{
		"another replica has them all": {furthest: 4, lost: 0},
		"it has some":                  {furthest: 2, lost: 1},
		"there is no other":            {lost: 2},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				table := laggingReplica{Dimension: w.table}
				consume := func() *app.Stream[dimension.Developer] {
					stream := app.NewDimensionIngest("developer", w.broker, table, jsoncodec.DecodeDeveloper, app.DimensionConfig{})
					stop := w.run(stream)
					w.pass(time.Minute)
					stop()
					return stream
				}
				w.send(developer(1, "One", 1))
				consume()

				w.send(developer(2, "Two", 1), developer(3, "Three", 1), developer(4, "Four", 1))
				w.broker.Expire(developers, 0, 3)
				if tc.furthest > 0 {
					bounds, err := w.broker.Bounds(w.Context(), developers)
					w.must(err)
					table.furthest = event.Positions{bounds[0].Partition: tc.furthest}
				}
				status, err := consume().Status(w.Context())
				w.must(err)
				w.equal("lost", status.Topics[0].Lost, tc.lost)
				w.equal("offset", w.committed(developers), 4)
			})
		})
	}
}

func TestALossThatARestoreWidensCountsEachOffsetOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		wantLost := func(when string, want int64) {
			w.Helper()
			status, err := stream.Status(w.Context())
			w.must(err)
			var lost int64
			for _, topic := range status.Topics {
				lost += topic.Lost
			}
			w.equal("lost "+when, lost, want)
		}
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1))
		w.run(stream)()
		w.send(city(3, "Tver", 1), city(4, "Ufa", 1), city(5, "Tula", 1), city(6, "Orel", 1))
		w.broker.Expire(cities, 0, 4)
		w.run(w.handbook(app.HandbookConfig{}))()
		wantLost("at first", 2)

		w.restore(1)
		w.broker.Expire(cities, 0, 5)
		wantLost("after the restore", 4)
		w.run(w.handbook(app.HandbookConfig{}))()
		wantLost("once the consumer has passed them", 4)
	})
}

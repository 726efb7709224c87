package ingest_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/ingest"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type (
	row    = dimension.Developer
	events = []*source.Event[row]
)

var errRefused = &event.Defect{Code: event.CodeStoreRefused, Reason: "bad"}

// table refuses every row that is not named Good.
type table struct {
	ports.DimensionStore[row]
	rows    []row
	inserts int
}

func (t *table) Insert(_ context.Context, rows []row) error {
	if t.inserts++; slices.ContainsFunc(rows, func(r row) bool { return r.Name != "Good" }) {
		return errRefused
	}
	t.rows = append(t.rows, rows...)
	return nil
}

func (t *table) Latest(context.Context, ...dimension.Key) ([]row, error) { return t.rows, nil }

// screened foresees only the refusal of a row named Bad.
type screened struct {
	table
	err error
}

func (s *screened) Screen(_ context.Context, rows []row) (map[int]*event.Defect, error) {
	defects := map[int]*event.Defect{}
	for i, r := range rows {
		if r.Name == "Bad" {
			defects[i] = errRefused
		}
	}
	return defects, s.err
}

func handler(store ports.DimensionStore[row]) *ingest.Handler[row] {
	return &ingest.Handler[row]{Store: store, Reporter: observe.New("developer", slog.New(slog.DiscardHandler), nil)}
}

func snapshot(key, version int, name string) row {
	return row{ID: dimension.Key{byte(key)}, Name: name, SourceVersion: int64(version), UpsertedAt: time.Unix(1, 0)}
}

func eventsOf(rows ...row) (all events) {
	for _, r := range rows {
		all = append(all, &source.Event[row]{Row: r, Message: &event.Message{Value: []byte("{}")}})
	}
	return all
}

func consume(t *testing.T, store ports.DimensionStore[row], rows []row) []event.Outcome {
	t.Helper()
	result, err := batch.Settle(t.Context(), eventsOf(rows...), func(ctx context.Context, offered events) (batch.Result, error) {
		return handler(store).Consume(ctx, offered, nil)
	})
	if err != nil {
		t.Fatal(err)
	}
	return result.Outcomes
}

func TestScreeningGivesWhatSmallerInsertsGiveAndNoRowIsStoredForEachRefusal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rows := make([]row, 30)
		for i := range rows {
			rows[i] = snapshot(random.IntN(6), random.IntN(4), []string{"Good", "Bad", "Unforeseen"}[random.IntN(3)])
		}
		unscreened := new(table)
		want := consume(t, unscreened, rows)
		for _, store := range []*screened{{}, {err: errors.New("no right")}} {
			if got := consume(t, store, rows); !slices.Equal(got, want) {
				t.Fatalf("got the outcomes %v, want %v", got, want)
			}
			if entities := len(dimension.Fold(store.rows)); entities != len(dimension.Fold(unscreened.rows)) || len(store.rows) > 2*entities {
				t.Fatalf("stored %v, want %v with no row more than twice", store.rows, unscreened.rows)
			}
		}
	}
}

func TestManyRefusalsOnOneKeyCostOneMoreInsert(t *testing.T) {
	rows := []row{snapshot(1, 0, "Bad"), snapshot(2, 1, "Good"), snapshot(1, 1, "Good")}
	want := []event.Outcome{event.Applied, event.Applied, event.Applied}
	for version := 2; version < 500; version++ {
		rows, want = append(rows, snapshot(1, version, "Bad")), append(want, event.Dead)
	}
	store := new(screened)
	if got := consume(t, store, rows); !slices.Equal(got, want) || store.inserts != 2 || len(store.rows) != 2 {
		t.Errorf("got %v after %d inserts, which stored %v", got, store.inserts, store.rows)
	}
}

func TestAReplayOffersAgainTheRowThatAViewLeftInTheTable(t *testing.T) {
	store := &table{rows: []row{snapshot(1, 1, "Bad"), snapshot(2, 1, "Good"), snapshot(3, 1, "Other")}}
	result, err := handler(store).Replay(t.Context(), eventsOf(snapshot(1, 1, "Bad"), snapshot(2, 1, "Good"), snapshot(3, 1, "Good")), false)
	if want := []event.Outcome{event.Dead, event.Stale, event.Stale}; err != nil || !slices.Equal(result.Outcomes, want) {
		t.Errorf("got %v and the error %v, want %v", result.Outcomes, err, want)
	}
	if added := store.rows[3:]; !slices.Equal(slices.Compact(added), []row{snapshot(2, 1, "Good")}) {
		t.Errorf("inserted %v, want only the second row", added)
	}
}

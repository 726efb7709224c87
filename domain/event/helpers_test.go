package event_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// headers takes names and values in turn.
func headers(pairs ...string) []event.Header {
	var list []event.Header
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, event.Header{Name: pairs[i], Value: []byte(pairs[i+1])})
	}
	return list
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

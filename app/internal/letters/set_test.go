package letters_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestASetHoldsExactlyWhatWasAdded(t *testing.T) {
	const size = 10_000
	at := func(offset int64) event.Origin { return event.Origin{Topic: "cities", Offset: offset} }
	var set letters.Set
	for offset := range int64(size) {
		if set.Has(at(offset)) || !set.Add(at(offset)) {
			t.Fatalf("offset %d is there before it is added", offset)
		}
	}
	for offset := range int64(size) {
		if !set.Has(at(offset)) || set.Add(at(offset)) {
			t.Fatalf("offset %d is missing", offset)
		}
	}
	if set.Len() != size {
		t.Errorf("Len is %d, want %d", set.Len(), size)
	}
}

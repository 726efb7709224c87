package source

import (
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestDecodeGivesEachMessageItsOwnRowOnAnyNumberOfCores(t *testing.T) {
	numbers := Source[int]{
		Stream: Stream{Topics: []Topic{{Name: "numbers", Kind: "number"}}},
		Decoder: func(m event.Message, row *int, _ time.Time) (meta event.Metadata, err error) {
			*row, err = strconv.Atoi(string(m.Value))
			return meta, err
		},
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		for _, n := range []int{0, 1, decodeShare, decodeShare + 1, 10*decodeShare + 3} {
			messages := make([]event.Message, n)
			for i := range messages {
				messages[i] = event.Message{Topic: "numbers", Value: []byte(strconv.Itoa(i + 1))}
			}
			events := numbers.Decode(messages)
			if len(events) != n {
				t.Fatalf("on %d cores, %d messages gave %d events", cores, n, len(events))
			}
			for i, e := range events {
				if e.Message != &messages[i] || e.Row != i+1 || e.Defect != nil {
					t.Fatalf("on %d cores, event %d of %d is %+v", cores, i, n, e)
				}
			}
		}
	}
}

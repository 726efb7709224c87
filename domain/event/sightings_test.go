package event_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestSightingsNeverUnderstateAWaitAndOverstateItLittle(t *testing.T) {
	const checks = 7 * 24 * 60
	at := func(check int64) time.Time { return time.Unix(60*check, 0) }
	var s event.Sightings
	for check := range int64(checks) {
		s.See(check+1, at(check))
	}
	now := at(checks)
	for offset := range int64(checks) {
		want := now.Sub(at(offset))
		if got := now.Sub(s.WaitingSince(offset, now.Add(time.Hour))); got < want || got > want+want/10 {
			t.Fatalf("offset %d has waited %s, not %s", offset, want, got)
		}
	}
}

func TestSightingsKeepAnEarlierTimestampAndForgetALostTail(t *testing.T) {
	var s event.Sightings
	s.See(10, time.Unix(100, 0))
	s.See(20, time.Unix(200, 0))
	s.See(5, time.Unix(300, 0))
	s.See(20, time.Unix(400, 0))
	for _, c := range []struct{ offset, stamped, want int64 }{{4, 50, 50}, {4, 900, 100}, {5, 900, 400}, {20, 900, 900}} {
		if got := s.WaitingSince(c.offset, time.Unix(c.stamped, 0)).Unix(); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

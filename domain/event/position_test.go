package event_test

import (
	"maps"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

var (
	first     = event.Partition{Topic: "cities", TopicID: uuid.UUID{1}}
	second    = event.Partition{Topic: "cities", TopicID: uuid.UUID{1}, Index: 1}
	recreated = event.Partition{Topic: "cities", TopicID: uuid.UUID{2}}
)

func span(p event.Partition, from, to int64) event.Span {
	return event.Span{Partition: p, From: from, To: to}
}

func TestAdvance(t *testing.T) {
	type spans = []event.Span
	for name, c := range map[string]struct {
		spans spans
		want  event.Positions // nil if the consumer must go back
	}{
		"nothing":                         {nil, event.Positions{}},
		"the next span":                   {spans{span(first, 10, 15)}, event.Positions{first: 15}},
		"an overlap":                      {spans{span(first, 5, 15)}, event.Positions{first: 15}},
		"a redelivery lowers nothing":     {spans{span(first, 0, 5)}, event.Positions{first: 10}},
		"spans in a row":                  {spans{span(first, 10, 12), span(second, 0, 3), span(first, 12, 20)}, event.Positions{first: 20, second: 3}},
		"a recreated topic starts afresh": {spans{span(recreated, 0, 2)}, event.Positions{recreated: 2}},
		"a rewritten log lowers it":       {spans{{Partition: first, From: 4, To: 6, Rewritten: true}}, event.Positions{first: 6}},
		"a store that is behind":          {spans{span(first, 11, 15)}, nil},
		"a store that was emptied":        {spans{span(first, 10, 15), span(second, 1, 2)}, nil},
		"a gap between spans":             {spans{span(first, 10, 12), span(first, 13, 14)}, nil},
		"behind a rewritten log":          {spans{{Partition: first, From: 11, To: 12, Rewritten: true}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			stored := event.Positions{first: 10}
			got, ok := stored.Advance(c.spans)
			equal(t, "positions", got, c.want)
			equal(t, "ok", ok, c.want != nil)
			equal(t, "the receiver", stored, event.Positions{first: 10})
		})
	}
}

func TestCappedOnlyLowers(t *testing.T) {
	p := event.Positions{first: 10, second: 3, recreated: 7}
	before := maps.Clone(p)
	limit := event.Positions{first: 4, second: 9, {Topic: "other"}: 1}
	equal(t, "capped", p.Capped(limit), event.Positions{first: 4, second: 3, recreated: 0})
	equal(t, "the receiver", p, before)
}

func TestRestStartsOverFromOutsideTheBounds(t *testing.T) {
	for at, from := range map[int64]int64{10: 50, 50: 50, 60: 60, 80: 80, 81: 50} {
		equal(t, "rest", event.Positions{first: at}.Rest(span(first, 50, 80)), span(first, from, 80))
	}
	equal(t, "without a position", event.Positions{second: 60}.Rest(span(first, 50, 80)), span(first, 50, 80))
}

package ledger_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestWhatEachDecisionMeans(t *testing.T) {
	origin := event.Origin{Topic: "t", Offset: 7, UnixMilli: 1}
	type meaning struct{ barred, offered, hasLetter bool }
	for name, c := range map[string]struct {
		entries    []ledger.Entry
		unresolved bool
		want       meaning
	}{
		"nothing":                {want: meaning{offered: true}},
		"an unresolved letter":   {unresolved: true, want: meaning{hasLetter: true}},
		"a replayed one":         {entries: []ledger.Entry{ledger.Resolve(origin, event.Replayed)}, want: meaning{offered: true, hasLetter: true}},
		"a superseded one":       {entries: []ledger.Entry{ledger.Resolve(origin, event.Superseded)}, want: meaning{offered: true, hasLetter: true}},
		"a corrected one":        {entries: []ledger.Entry{ledger.Resolve(origin, event.Corrected)}, want: meaning{barred: true, hasLetter: true}},
		"a discarded one":        {entries: []ledger.Entry{ledger.Resolve(origin, event.Discarded)}, want: meaning{barred: true, hasLetter: true}},
		"replayed and overruled": {entries: []ledger.Entry{ledger.Overrule(origin), ledger.Resolve(origin, event.Replayed)}, want: meaning{barred: true, hasLetter: true}},
		"a skip, not yet used":   {entries: []ledger.Entry{ledger.SkipEvent(origin)}, want: meaning{offered: true}},
		"a straggler":            {entries: []ledger.Entry{{Key: ledger.Key{Kind: ledger.Straggler, Origin: origin}}}, want: meaning{offered: true}},
		"another at that offset": {entries: []ledger.Entry{ledger.Overrule(event.Origin{Topic: "t", Offset: 7, UnixMilli: 2})}, want: meaning{offered: true}},
	} {
		all := ledger.Decisions{}
		all.Add(c.entries)
		if c.unresolved {
			all.AddUnresolved(origin)
		}
		d := all[origin]
		if got := (meaning{d.Barred(), d.Offered(), d.HasLetter()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestADecisionIsAboutOneAttempt(t *testing.T) {
	origin := event.Origin{Topic: "t", Offset: 7, UnixMilli: 1}
	skip := ledger.SkipEvent(origin)
	replayed := ledger.Resolve(origin, event.Replayed)
	type meaning struct{ skips, reopens, canBeSkipped bool }
	for name, c := range map[string]struct {
		entries []ledger.Entry
		want    meaning
	}{
		"a skip":                 {[]ledger.Entry{skip}, meaning{skips: true, canBeSkipped: true}},
		"a closed one":           {[]ledger.Entry{ledger.CloseSkip(origin)}, meaning{canBeSkipped: true}},
		"skipped and replayed":   {[]ledger.Entry{skip, replayed}, meaning{reopens: true, canBeSkipped: true}},
		"reopened":               {[]ledger.Entry{ledger.Reopen(origin)}, meaning{canBeSkipped: true}},
		"superseded":             {[]ledger.Entry{skip, ledger.Resolve(origin, event.Superseded)}, meaning{canBeSkipped: true}},
		"discarded":              {[]ledger.Entry{skip, ledger.Resolve(origin, event.Discarded)}, meaning{}},
		"replayed and overruled": {[]ledger.Entry{replayed, ledger.Overrule(origin)}, meaning{}},
	} {
		all := ledger.Decisions{}
		all.Add(c.entries)
		d := all[origin]
		all.Add(d.Skip(origin))
		if got := (meaning{d.Skips(), d.ReopensOnFailure(), all[origin].Skips()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

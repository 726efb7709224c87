package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/pin-chessboard/pinsync/app"
)

func TestAuditSettingsReachTheStreams(t *testing.T) {
	for flags, want := range map[string]app.HandbookConfig{
		"":                  {VerifyEvery: 24 * time.Hour},
		"--verify-every=6h": {VerifyEvery: 6 * time.Hour},
		"--verify-every=0":  {VerifyEvery: -1},
		"--repair=false":    {VerifyEvery: 24 * time.Hour, ReportOnly: true},
	} {
		sys := system{settings: newProcessSettings()}
		parser := kong.Must(&sys.settings)
		for _, flag := range parser.Model.Flags {
			takeDefault(flag)
		}
		if _, err := parser.Parse(strings.Fields(flags)); err != nil {
			t.Fatal(err)
		}
		if got := sys.env(nil, nil); got.VerifyEvery != want.VerifyEvery || got.ReportOnly != want.ReportOnly {
			t.Errorf("%q: VerifyEvery is %v and ReportOnly %t", flags, got.VerifyEvery, got.ReportOnly)
		}
	}
}

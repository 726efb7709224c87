package connect

import (
	"fmt"
	"testing"
)

func TestAnOlderServerIsRefusedByItsVersion(t *testing.T) {
	for version, want := range map[string]string{
		"11.22 (Debian 11.22-1.pgdg120+1)": "needs PostgreSQL 12 or later; this is 11.22",
		"9.6.24":                           "needs PostgreSQL 12 or later; this is 9.6.24",
		"12.0":                             "<nil>",
		"19beta1":                          "<nil>",
		"":                                 "<nil>",
	} {
		if got := fmt.Sprint(checkVersion(version)); got != want {
			t.Errorf("%q gave %s, want %s", version, got, want)
		}
	}
}

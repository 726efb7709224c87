package clickhousecli

import (
	"fmt"
	"math"
	"testing"
	"time"
)

func TestRowIsShownUnderItsColumnNames(t *testing.T) {
	type stamp struct{ UpsertedAt time.Time }
	type row struct {
		Title   string `ch:"Name,lc"`
		Scratch string `ch:"-"`
		Floors  *int32
		Parking *bool
		Area    float64
		stamp
	}
	columns := columnsOf[row]()
	entry, err := columns.entry(row{Title: "Астана", Scratch: "x", Floors: new(int32(9)), Area: math.NaN(), stamp: stamp{time.Unix(1, 5)}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{fmt.Sprint(columns.header()), "[NAME FLOORS PARKING AREA UPSERTEDAT]"},
		{fmt.Sprint(entry.Cells), "[Астана 9 - NaN 1970-01-01T00:00:01.000000005Z]"},
		{string(entry.JSON), `{"Area":"NaN","Floors":9,"Name":"Астана","Parking":null,"UpsertedAt":"1970-01-01T00:00:01.000000005Z"}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

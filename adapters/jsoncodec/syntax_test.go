package jsoncodec_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestADamagedEventIsMalformedJustWhenEncodingJSONSaysSo(t *testing.T) {
	const letters = "{}[]\",:\\ 0123456789-+.eEutnfx\t\n\x00\x1f\x7f\xff"
	events := []string{cityJSON, `{"N\u0061me\ud800":[1,-0.5e+3,{"b":null}], "c" : "x\n\u00e9\ud800" ,"":true } `}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 30_000 {
		value := []byte(events[i%len(events)])
		for range 1 + i%3 {
			at := random.IntN(len(value) + 1)
			removed := min(random.IntN(2), len(value)-at)
			value = slices.Replace(value, at, at+removed, []byte{letters[random.IntN(len(letters))]}[:random.IntN(2)]...)
		}
		_, _, err := jsoncodec.DecodeHandbook(handbook.City, message(string(value)))
		accepted(t, string(value), err)
	}
}

func TestNamesWithEscapesStayApart(t *testing.T) {
	city, _, err := jsoncodec.DecodeHandbook(handbook.City, message(`{"\u0049d":7,"N\u0061me":"Kazan","Replica\u0056ersion":2,"Oth\u0065r":1}`))
	must(t, err)
	equal(t, "city", city, handbook.Record{Kind: handbook.City, ID: 7, Name: "Kazan", Version: 2})
}

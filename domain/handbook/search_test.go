package handbook_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func citiesNamed(names ...string) []handbook.Record {
	records := make([]handbook.Record, len(names))
	for i, name := range names {
		records[i] = handbook.Record{Kind: handbook.City, ID: int64(i + 1), Name: name}
	}
	return records
}

func TestANameIsFoundAsPeopleTypeIt(t *testing.T) {
	for _, test := range []struct {
		name, typed string
		found       bool
	}{
		{"Казань", "кАЗ", true}, {"Әлмәт", "әЛМӘ", true}, {"Երևան", "եր", true}, {"İzmir", "IZ", true}, {"Iğdır", "igdir", true},
		{"Βόλος", "ΒΟΛΟΣ", true}, {"São Paulo", "sao p", true}, {"São Paulo", "Sa\u0303o", true},
		{"Орёл", "орел", true}, {"Орел", "ОРЁЛ", true}, {"Орёл", "оре\u0308л", true}, {"Каза\u0301нь", "казань", true},
		{"Йошкар-Ола", "И\u0306ош", true}, {"Йошкар-Ола", "иош", false},
		{"Ростов-на-Дону", "ростов на д", true}, {"Ростов — на — Дону", "Ростов-", true},
		{"Нижний  Новгород", "\ufeff нижний\u00a0н", true}, {"Кам’янське", "кам'я", true},
		{"Нижний Новгород", "новгород", false}, {"Kazan", "K_z", false}, {"Kazan", "%", false}, {"Kazan", "Kazanka", false},
	} {
		page, err := handbook.Search{Prefix: test.typed}.Page(citiesNamed(test.name))
		if found := len(page.Records) == 1; found != test.found || err != nil {
			t.Errorf("%q finds %q: %t, %v", test.typed, test.name, found, err)
		}
	}
}

func TestPagesOfAnySizeGiveEachNameOnceAndInOrder(t *testing.T) {
	want := []string{"-", "a:b", "Zeta", "Елабуга", "Ёлкино", "елово", "Иваново", "Иваново", "Йошкар-Ола", "Яр"}
	backwards := slices.Clone(want)
	slices.Reverse(backwards)
	for limit := 1; limit <= len(want); limit++ {
		var got []string
		for search := (handbook.Search{Limit: limit}); ; {
			page, err := search.Page(citiesNamed(backwards...))
			if err != nil || len(page.Records) == 0 {
				t.Fatalf("%+v gave %v, %v", search, page, err)
			}
			for _, record := range page.Records {
				got = append(got, record.Name)
			}
			search.After = page.Next
			if page.Next == "" {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("pages of %d gave %q", limit, got)
		}
	}
}

func TestAPageHasADefaultAndAGreatestSize(t *testing.T) {
	records := citiesNamed(slices.Repeat([]string{"Ивановка"}, 1001)...)
	for limit, want := range map[int]int{0: 50, 5000: 1000} {
		page, err := handbook.Search{Limit: limit}.Page(records)
		if len(page.Records) != want || page.Next == "" || err != nil {
			t.Errorf("a Limit of %d gave %d records, Next %q and %v", limit, len(page.Records), page.Next, err)
		}
	}
}

func TestASearchThatNoFormWouldSendIsInvalid(t *testing.T) {
	for _, search := range []handbook.Search{{Limit: -1}, {After: "2"}, {After: "undefined"}, {After: "eDph"}} {
		if _, err := search.Page(nil); !errors.Is(err, handbook.ErrInvalidSearch) {
			t.Errorf("%+v gave %v", search, err)
		}
	}
}

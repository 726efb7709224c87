package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

var roles = dimension.Roles{ID: "Id", Version: "Rev", Time: "At"}

// engines has, for each text of engine_full, words of the refusal, or none.
var engines = map[string]string{
	"ReplacingMergeTree(At) ORDER BY Id SETTINGS index_granularity = 8192":                           "",
	"ReplicatedReplacingMergeTree('/t', 'r', Rev) ORDER BY Id":                                       "",
	"ReplacingMergeTree(`At`) PARTITION BY (TTL, toYYYYMM(At)) ORDER BY Id":                          "",
	"ReplacingMergeTree(At) PARTITION BY N % TTL ORDER BY Id SETTINGS policy = 'a TTL b'":            "",
	`ReplicatedReplacingMergeTree('/a), \'b', '{replica}', At) ORDER BY Id`:                          "",
	"SharedReplacingMergeTree('/tables/{uuid}', '{replica}', At) ORDER BY Id":                        "",
	"ReplacingMergeTree(At) ORDER BY Id TTL At TO DISK 'a', TTL TO VOLUME 'b' SETTINGS a = 1, b = 2": "",

	"":                                 "is a view",
	"MergeTree ORDER BY Id":            "has the engine MergeTree",
	"ReplacingMergeTree() ORDER BY Id": "has no version column",
	"ReplacingMergeTree PARTITION BY toYYYYMM(At) ORDER BY Id":                                    "has no version column",
	"SharedReplacingMergeTree('/t', 'At') PARTITION BY toYYYYMM(At) ORDER BY Id":                  "has no version column",
	"ReplacingMergeTree(`Not At`) ORDER BY Id":                                                    "has the version column Not At",
	"ReplicatedReplacingMergeTree('/t', 'r', At, Gone) ORDER BY Id":                               "is_deleted argument Gone",
	"ReplacingMergeTree(At) ORDER BY Id TTL At TO DISK 'a', At + toIntervalDay(1) SETTINGS a = 1": "the TTL At + toIntervalDay(1), which",
	"ReplacingMergeTree(At) ORDER BY Id TTL At WHERE RECOMPRESS":                                  "which deletes",
	"ReplacingMergeTree(At) ORDER BY Id TTL SETTINGS + 1":                                         "which deletes",
}

func TestCheckMerges(t *testing.T) {
	for text, want := range engines {
		err := Table{Engine: parseEngine(text), Keys: Keys{SortingKey: parseKey("Tenant, `Id`")}}.CheckMerges(roles)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestParseKey(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                     nil,
		"tuple()":                              nil,
		"((Id))":                               {"Id"},
		"tuple(`a, b`, Id DESC)":               {"a, b", "Id"},
		"DESC, cityHash64(A, Id), (A + 1) * 2": {"DESC", "cityHash64(A, Id)", "(A + 1) * 2"},
	} {
		if got := parseKey(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

const statement = "CREATE TABLE `a(`.b (`TTL` UInt8 DEFAULT 1, `N` UInt8 DEFAULT TTL COMMENT 'x TTL y', `a\\`, b` String CODEC(LZ4) TTL At, " +
	"INDEX TTL N TYPE minmax, CONSTRAINT `c, d` CHECK N IN [1, 2], CONSTRAINT e ASSUME N > 0) ENGINE = Memory"

func TestParseElements(t *testing.T) {
	checks, expiring := parseElements(statement)
	if !slices.Equal(checks, []Check{{"`c, d`", "N IN [1, 2]"}}) || !slices.Equal(expiring, []string{"a`, b"}) {
		t.Errorf("got the checks %q, and a TTL on %q", checks, expiring)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(statement)
	for text := range engines {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := sqltext.Scan(text).String(); got != strings.TrimSpace(text) {
			t.Errorf("the tokens of %q give %q", text, got)
		}
		parseElements(text)
		table := Table{Engine: parseEngine(text), Keys: Keys{SortingKey: parseKey(text)}}
		EngineOf(text)
		if table.CheckMerges(dimension.Roles{Version: "Rev", Time: "At"}) == nil && !strings.Contains(text, "ReplacingMergeTree") {
			t.Errorf("%q is accepted", text)
		}

		// Quoted, any text is one argument, and hides no clause.
		engine := parseEngine("ReplacingMergeTree(" + sqltext.Quote(text) + ") ORDER BY Id")
		if len(engine.Arguments) != 1 || len(engine.TTL) > 0 {
			t.Errorf("with the version column %q, got %q", text, engine)
		}
		if key := parseKey("(Id, " + sqltext.Quote(text) + " DESC)"); len(key) != 2 || key[0] != "Id" {
			t.Errorf("with the key column %q, got %q", text, key)
		}
	})
}

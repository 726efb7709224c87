package configfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

const clean = `format:
  payload: $.message # the event
  metadata: {MessageId: $.messageId}
  time_zone: Europe/Moscow
handbook:
  fields:
    city: {RegionId: $.Region.Id}
dimensions:
  developer:
    enums: {Status: {0: Draft, 1: Опубликован}}
`

var developer = DimensionKey("developer")

func parse(t testing.TB, text string) *File {
	t.Helper()
	f, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return f
}

func meaning(f *File) string {
	return fmt.Sprint(f.FormatOf(HandbookKey), f.FormatOf(developer), f.HandbookMappings, f.DimensionMappings["developer"], f.Envelope != nil)
}

func TestFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const format = "{ $.message map[MessageId:$.messageId]  Europe/Moscow} "
	const want = format + format + "map[city:{map[RegionId:$.Region.Id] map[]}] {map[] map[Status:map[0:Draft 1:Опубликован]]} false"
	notepad, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	anchored := strings.Replace(clean, "format:", "format: &shared", 1)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": notepad,
		"markers":         "%YAML 1.2\n---\n" + clean + "...\n",
		"last marker":     "---\n" + clean + "---\n# nothing\n",
		"quoted numbers":  strings.NewReplacer("0:", `"0":`, "1:", "'1':").Replace(clean),
		"alias":           anchored + "    format: *shared\n",
		"merge":           anchored + "    format:\n      <<: *shared\n      payload: $.message\n",
		"empty keys":      clean + "    format:\noutbox:\n  format:\n",
		"no-break spaces": strings.NewReplacer("  ", "\u00A0 ", ": ", ":\u00A0").Replace(clean),
		"trailing tabs":   strings.ReplaceAll(clean, "\n", "\t\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if got := meaning(parse(t, text)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
	for _, text := range []string{"\uFEFF", "# only this\n", "---\n", "{}", "null", "dimensions:\n  developer:\n"} {
		if got := meaning(parse(t, text)); got != meaning(parse(t, "")) {
			t.Errorf("%q means %s", text, got)
		}
	}
}

func TestOwnFormatReplacesTheSharedOneWhole(t *testing.T) {
	f := parse(t, clean+"    format: {payload: $.data}\n")
	if diff := cmp.Diff(jsoncodec.Format{Payload: "$.data"}, f.FormatOf(developer)); diff != "" {
		t.Error(diff)
	}
}

func TestValuesStayAsTheyWereTyped(t *testing.T) {
	f := parse(t, "dimensions: {d: {table: 007, enums: {S: {-1: 1.10, 010: True, 2: no, 3: 0x1F, 4: .inf, 5: 1_000, 6: 2026-01-02, 7: !!str 1e3}}}}")
	want := map[int64]string{-1: "1.10", 10: "True", 2: "no", 3: "0x1F", 4: ".inf", 5: "1_000", 6: "2026-01-02", 7: "1e3"}
	if diff := cmp.Diff(want, f.DimensionMappings["d"].Enums["S"]); diff != "" || f.Dimensions["d"].Table != "007" {
		t.Errorf("the table is %s; %s", f.Dimensions["d"].Table, diff)
	}
}

func TestOwnKeyWinsOverAMergedOneAndTheFirstMergeOverTheNext(t *testing.T) {
	f := parse(t, `dimensions:
  b: &b {table: b, group: b, fields: &bf {A: $.b, B: $.b}}
  a: &a {table: a, group: a, topic: a, fields: &af {A: $.a, B: $.a, C: $.a}}
  c:
    table: c
    <<: [*b, *a]
    fields: {A: $.c, <<: [*bf, *af]}
`)
	want := Dimension{Table: "c", Group: "b", Topic: "a", Fields: map[string]string{"A": "$.c", "B": "$.b", "C": "$.a"}}
	if diff := cmp.Diff(want, f.Dimensions["c"]); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"b", "a", "c"}, f.DimensionNames()); diff != "" {
		t.Error(diff)
	}
}

func TestWholeDocumentIsPrintedAsItIsWritten(t *testing.T) {
	for _, text := range []string{"handbook:\n  projects: none\n", `format:
  time_layout: "02.01.2006 15:04:05"
handbook:
  format: {}
  projects:
    table: Projects
    columns:
      id: Id
    publish:
    - Id
    - "a\tb\nc"
dimensions:
  building: {}
  developer:
    enums:
      Status:
        0: "1.10"
        1: Опубликован
`} {
		if got, err := parse(t, text).Marshal(); err != nil || got != text {
			t.Errorf("got %v and:\n%s", err, got)
		}
	}
}

func TestMistakeIsNamedWithItsPlace(t *testing.T) {
	bomb := "a0: &a0 {x: 1, y: 1}\n"
	for i := range 50 {
		bomb += fmt.Sprintf("a%d: &a%[1]d {x: *a%d, y: *a%[2]d}\n", i+1, i)
	}
	for _, c := range [][2]string{
		{"# é\r\n# b\r\nformat:\r\n  paylod: $.a", ":4: format.paylod: unknown key; the keys here are framing, payload,"},
		{"format:\n  payload: message", `:2: format.payload: "message" is not a path`},
		{"format:\n  metadata:\n    Id: x", ":3: format.metadata.Id: it is not one of MessageId"},
		{"format:\n  payload:$.a", ":1: format: it takes keys"},
		{"format:\n  payload: {a: b}", ":2: format.payload: it takes one value"},
		{"format:\n  time_zone:", ":2: format.time_zone: it takes one value"},
		{"format: {time_zone: Russian Standard Time}", ":1: format.time_zone: \"Russian Standard Time\" is not an IANA"},
		{"handbook:\n  fields:\n    cities: {}", ":3: handbook.fields.cities: unknown key; the keys here are country,"},
		{"outbox:\n  format:\n    framing: schema-registry", ":3: outbox.format.framing: outgoing"},
		{"dimensions:\n  - developer", ":1: dimensions: it takes keys, as in `key: value`, and no list"},
		{"dimensions: {d: {enums: {S: {Draft: 0}}}}", "dimensions.d.enums.S.Draft: the number comes first"},
		{"dimensions: {d: {enums: {S: {1: a, 01: b}}}}", "1 has a name already"},
		{"dimensions: {d: {enums: {S: {1: \xcf\xf3}}}}", "not UTF-8"},
		{"format:\n  payload: $.a\n  1: x", ":3: format.1: unknown key"},
		{"format:\n  payload: $.a\n  null: x", ":3: format: a key must be text"},
		{"format: {metadata: {MessageId: a, 'MessageId': b}}", ":1: format.metadata.MessageId: this key is on line 1 already"},
		{"format:\n  payload: [a]", ":2: format.payload: it takes one value"},
		{"format:\n  payload: !!binary JC5h", ":2: format.payload: the tag !!binary"},
		{"format: &a {payload: $.a}\nhandbook: *a", ":1: format.payload: an alias takes this key"},
		{"format: &a {}\noutbox: &a {}", ":2: outbox: there is another anchor &a"},
		{"format: &a {framing: schema-registry}\noutbox:\n  format: *a", ":3: outbox.format.framing: outgoing"},
		{"handbook:\n  format: {payload: m}", ":2: handbook.format.payload: "},
		{"handbook:\n  enums:\n    town: {}", ":3: handbook.enums.town: unknown key"},
		{"handbook:\n  projects:", ":2: handbook.projects: it takes `none`"},
		{"handbook:\n  projects: no", ":2: handbook.projects: it takes `none`"},
		{"handbook:\n  projects:\n    tabel: a", ":3: handbook.projects.tabel: unknown key; the keys here are schema, table,"},
		{"handbook:\n  projects:\n    publish: Id", ":3: handbook.projects.publish: it takes a list"},
		{"handbook:\n  projects:\n    publish:\n    - Id\n    - ~", ":5: handbook.projects.publish.2: it takes one value"},
		{"dimensions:\n  d:\n    table: ''", `:3: dimensions.d.table: "" must consist of`},
		{"just words", ":1: it takes keys"},
		{"format:\n\tpayload: $.a", ":2: YAML is indented with spaces"},
		{"format:\n  payload: $.a\nformat:", ":3: format: this key is on line 1 already"},
		{"format:\n---\nhandbook:", ":3: a second document"},
		{"format: {payload: $.a", ":1: this is not YAML"},
		{"format: &a {metadata: *a}", "no anchor &a"},
		{strings.Repeat("# padding\n", 7000), ": a config file may have 64 KiB"},
		{strings.Repeat("[", 60_000), ":1: the file has more than 1000 brackets"},
		{bomb, "aliases expand to more than"},
	} {
		if _, err := Parse("f.yaml", []byte(c[0])); err == nil || !strings.HasPrefix(err.Error(), "f.yaml:") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzFileIsRefusedOrReadsTheSameOncePrinted(f *testing.F) {
	f.Add(clean)
	f.Add("format: &f {payload: '$.a #b', metadata: {traceparent: \"x\\e: y\"}}\noutbox:\n  format:\n    <<: [*f]\n    ? time_layout\n    : !!str |\n      2006\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("f.yaml", []byte(text))
		if err != nil {
			return
		}
		printed, err := file.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		if len(printed) > maxBytes {
			return
		}
		if got, want := meaning(parse(t, printed)), meaning(file); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

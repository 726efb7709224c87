package configfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

func wants(s Key, kind string, format jsoncodec.Format) Finding {
	return Finding{Section: s, Kind: kind, Inspection: jsoncodec.Inspection{Format: &format, UnseenMetadata: []string{"MessageId"}}}
}

func TestAdviceIsTheWholeFile(t *testing.T) {
	cities := wants(HandbookKey, "city", jsoncodec.Format{Payload: "$.m"})
	developers := wants(developer, "", jsoncodec.Format{Payload: "$.m", Metadata: map[string]string{"MessageId": "a: #\x1b"}})
	renamed := Finding{Section: HandbookKey, Kind: "city", Inspection: jsoncodec.Inspection{Fields: map[string]string{"Id": "$.CityId"}}}
	for _, c := range []struct {
		name, file     string
		findings       []Finding
		alone          bool
		want, conflict string
	}{
		{name: "nothing to mend", file: clean, findings: []Finding{{Section: developer, Sound: true}}},
		{name: "streams agree", findings: []Finding{cities, developers}, want: "format:\n  payload: $.m\n  metadata:\n    MessageId: \"a: #\\x1b\"\n"},
		{name: "streams differ", findings: []Finding{cities, {Section: developer, Sound: true}}, want: "handbook:\n  format:\n    payload: $.m\n"},
		{
			name: "a stream was not sampled", file: "format: {time_zone: UTC}", findings: []Finding{cities}, alone: true,
			want: "format:\n  time_zone: UTC\nhandbook:\n  format:\n    payload: $.m\n    time_zone: UTC\n",
		},
		{name: "topics differ", findings: []Finding{cities, {Section: HandbookKey, Sound: true}}, conflict: "handbook: its topics differ in payload, and a stream has one format"},
		{
			name: "the rest stays", file: "outbox: {format: {}}\nhandbook: {fields: {city: {Name: $.Title}}}", findings: []Finding{renamed},
			want: "handbook:\n  fields:\n    city:\n      Id: $.CityId\n      Name: $.Title\noutbox:\n  format: {}\n",
		},
		{
			name: "an alias keeps its value", file: "handbook: {fields: {city: &f {Name: $.Title}, region: *f}}", findings: []Finding{renamed},
			want: "handbook:\n  fields:\n    city:\n      Id: $.CityId\n      Name: $.Title\n    region:\n      Name: $.Title\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := parse(t, c.file)
			got, err := file.Advise(c.findings, !c.alone)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(parse(t, c.file).Document, file.Document); diff != "" {
				t.Errorf("the file itself changed:\n%s", diff)
			}
			if got.Text != c.want || strings.Join(got.Conflicts, "") != c.conflict {
				t.Errorf("got %q and:\n%s", got.Conflicts, got.Text)
			}
			parse(t, got.Text)
		})
	}
}

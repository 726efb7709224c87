package configfile

import (
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

func wants(s Section, kind string, format jsoncodec.Format) Finding {
	return Finding{Section: s, Kind: kind, Inspection: jsoncodec.Inspection{Format: &format, UnseenMetadata: []string{"MessageId"}}}
}

func TestAdviceIsTheWholeFile(t *testing.T) {
	cities := wants(HandbookSection, "city", jsoncodec.Format{Payload: "$.m"})
	developers := wants(developer, "", jsoncodec.Format{Payload: "$.m", Metadata: map[string]string{"MessageId": "a: #\x1b"}})
	renamed := Finding{Section: HandbookSection, Kind: "city", Inspection: jsoncodec.Inspection{Fields: map[string]string{"Id": "$.CityId"}}}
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
			want: "format:\n  time_zone: UTC\nhandbook:\n  format:\n    time_zone: UTC\n    payload: $.m\n",
		},
		{name: "topics differ", findings: []Finding{cities, {Section: HandbookSection, Sound: true}}, conflict: "handbook: its topics differ in payload, and a stream has one format"},
		{
			name: "the rest stays", file: "outbox: {format: {}}\nhandbook: {fields: {city: {Name: $.Title}}}", findings: []Finding{renamed},
			want: "outbox:\n  format: {}\nhandbook:\n  fields:\n    city:\n      Name: $.Title\n      Id: $.CityId\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := parse(t, c.file).Advise(c.findings, !c.alone)
			if got.Text != c.want || strings.Join(got.Conflicts, "") != c.conflict {
				t.Errorf("got %q and:\n%s", got.Conflicts, got.Text)
			}
			parse(t, got.Text)
		})
	}
}

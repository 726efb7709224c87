package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestOrdinarySpellingsGiveTheSameRowsAsCleanInput(t *testing.T) {
	s := newSite(t, layout{})
	s.set("TZ=Asia/Almaty")
	s.start()

	cityValues := []string{
		`{"Id":%d,"Name":"Орёл","RegionId":10,"ReplicaVersion":1}`,
		`{"id":%d,"NAME":"Орёл","regionid":10,"replicaVersion":1}`,
		"\uFEFF" + `{"Id":%d,"Name":"Орёл","RegionId":10,"ReplicaVersion":1}`,
		`{"Id":%d,"N\u0061me":"\u041e\u0440\u0451\u043B","RegionId":10,"ReplicaVersion":1}`,
		`{"Id":"%d","Name":"Орёл","RegionId":"10","ReplicaVersion":"1"}`,
		`{"Id":%d,"Name":"Орёл","RegionId":10,"ReplicaVersion":1,"CountryId":null,"IsArchived":null,"Unknown":[1]}`,
		"{\r\n\t\"Id\": %d,\r\n\t\"Name\": \"Орёл\", \"RegionId\": 10, \"ReplicaVersion\": 1\r\n}\r\n",
	}
	s.consume(series(len(cityValues), func(i int) *kgo.Record { return record(cities, fmt.Sprint(i), fmt.Sprintf(cityValues[i-1], i)) })...)
	s.wantRows("SELECT name, is_archived, country_id, region_id, replica_version, count(*) FROM handbook_cities GROUP BY 1, 2, 3, 4, 5",
		fmt.Sprint("Орёл|f|-|10|1|", len(cityValues)))

	times := []string{"10:00:00Z", "10:00:00", "10:00:00.0000000Z", "10:00:00.000000000", "13:00:00+03:00"}
	logos := []string{
		"0a1b2c3d-0000-4000-8000-00000000000f", "0A1B2C3D-0000-4000-8000-00000000000F", "{0a1b2c3d-0000-4000-8000-00000000000f}",
		"0a1b2c3d00004000800000000000000f", "{0A1B2C3D-0000-4000-8000-00000000000F}",
	}
	for i, name := range []string{"CreatedAt", "createdat", "created-at", "CREATED_AT", "Occurred-At"} {
		at := "2026-01-15T" + times[i]
		s.consume(record(regions, fmt.Sprint(i), fmt.Sprintf(`{"Id":%d,"Name":"R","LastEventAt":%q}`, i+1, at)),
			record(developers, guid(i), fmt.Sprintf(`{"Id":%q,"Name":"D","Status":"Draft","Version":"1","LegalName":null,"LogoFileId":%q}`, guid(i), logos[i]), name, at))
	}
	s.wantRows("SELECT last_event_at AT TIME ZONE 'UTC', count(*) FROM handbook_regions GROUP BY 1", "2026-01-15 10:00:00|5")
	s.wantDimension("SELECT UpsertedAt, LogoFileId, count() FROM {db}.dim_developer GROUP BY ALL", "2026-01-15 10:00:00.000000000|"+logos[0]+"|5")

	s.consume(record(countries, "1", `{"Id":1,"Name":"K","ReplicaVersion":1,"ShortName":null,"DefaultCurrencyId":"","DefaultLanguageId":0}`))
	s.wantRows("SELECT name, short_name, default_currency_id, default_language_id FROM handbook_countries", "K|-|-|-")
	equal(t, "letters", s.end(letters)+s.end(developerLetters), 0)
}

func TestEveryDefectIsDeadLetteredWithAReasonThatNamesItsField(t *testing.T) {
	roomy := map[string]*string{"max.message.bytes": new("4000000")}
	s := newSite(t, layout{configs: map[string]map[string]*string{cities: roomy, letters: roomy}})
	s.start()
	inCity := func(value string) *kgo.Record { return record(cities, "k", value) }
	named := func(name string) *kgo.Record { return inCity(`{"Id":1,"ReplicaVersion":1,"Name":"` + name + `"}`) }
	createdAt := func(at string) *kgo.Record { return developer(1, "N", 1, "CreatedAt", at) }
	producedLongAgo := createdAt(time.Now().Format(time.RFC3339))
	producedLongAgo.Timestamp = time.Now().Add(-25 * time.Hour)

	for _, stream := range []struct {
		letterTopic string
		defects     []defect
	}{
		{letters, []defect{
			{inCity(`{"Id":1,`), "MALFORMED_VALUE", "JSON"},
			{inCity(`[{"Id":1}]`), "MALFORMED_VALUE", "array"},
			{named("\xff"), "MALFORMED_VALUE", "UTF-8"},
			{inCity(`{"Country":` + strings.Repeat("[", 400_000)), "MALFORMED_VALUE", "depth"},
			{inCity(`{"Name":"N","ReplicaVersion":1}`), "MISSING_FIELD", "Id"},
			{inCity(`{"Id":1,"ReplicaVersion":1}`), "MISSING_FIELD", "Name"},
			{inCity(`{"Id":1,"Name":"N"}`), "MISSING_FIELD", "ReplicaVersion"},
			{inCity(`{"Id":1,"Name":"N","ReplicaVersion":1,"RegionId":true}`), "WRONG_TYPE", "RegionId"},
			{inCity(`{"Id":9223372036854775808,"Name":"N","ReplicaVersion":1}`), "WRONG_TYPE", "Id"},
			{city(0, "N", 1), "INVALID_FIELD", "Id"},
			{city(-1, "N", 1), "INVALID_FIELD", "Id"},
			{named(" \\t"), "INVALID_FIELD", "Name"},
			{named(`a\u0000b`), "INVALID_FIELD", "Name contains NUL"},
			{named(`\u0000`), "INVALID_FIELD", "Name contains NUL"},
			{named(strings.Repeat("n", 4097)), "TOO_LARGE", "Name"},
			{inCity(`{"Id":1,"Name":"N","ReplicaVersion":1,"Notes":"` + strings.Repeat("n", 1<<20) + `"}`), "TOO_LARGE", "value"},
			{record(currencies, "k", `{"Id":1,"Name":"N","ReplicaVersion":1,"Code":"\u0000"}`), "INVALID_FIELD", "Code"},
			{record(regions, "k", `{"Id":1,"Name":"N"}`), "MISSING_FIELD", "LastEventAt"},
			{region("N", "yesterday"), "WRONG_TYPE", "LastEventAt"},
			{region("N", time.Now().Add(25*time.Hour).Format(time.RFC3339)), "INVALID_FIELD", "LastEventAt"},
		}},
		{developerLetters, []defect{
			{emptyGUID(), "INVALID_FIELD", "Id"},
			{record(developers, "k", `{"Id":"7","Name":"N","Status":"Draft","Version":1}`), "WRONG_TYPE", "Id"},
			{record(developers, "k", `{"Id":"`+guid(1)+`","Name":"N","Version":1}`), "MISSING_FIELD", "Status"},
			{record(developers, "k", `{"Id":"`+guid(1)+`","Name":"N","Status":"Draft"}`), "MISSING_FIELD", "Version"},
			{developer(1, " ", 1), "INVALID_FIELD", "Name"},
			{createdAt("soon"), "INVALID_FIELD", "CreatedAt"},
			{createdAt("0001-01-01T00:00:00"), "INVALID_FIELD", "CreatedAt"},
			{createdAt("2200-01-01T00:00:00Z"), "INVALID_FIELD", "CreatedAt"},
			{createdAt("9999-12-31T23:59:59.9999999Z"), "INVALID_FIELD", "CreatedAt"},
			{producedLongAgo, "INVALID_FIELD", "CreatedAt"},
		}},
	} {
		for _, d := range stream.defects {
			s.consume(d.record)
		}
		written := s.read(stream.letterTopic)
		equal(t, "letters", len(written), len(stream.defects))
		for i, letter := range written {
			want := stream.defects[i]
			if code, reason := header(letter, "x-dlq-error-code"), header(letter, "x-dlq-reason"); code != want.code || !strings.Contains(reason, want.names) {
				t.Errorf("%.80s: %s: %s; want %s and a reason with %q", want.record.Value, code, reason, want.code, want.names)
			}
		}
	}
	s.wantRows("SELECT id FROM handbook_cities UNION SELECT id FROM handbook_regions UNION SELECT id FROM handbook_currencies")
	s.wantDimension(countDevelopers, "0")
}

type defect struct {
	record      *kgo.Record
	code, names string
}

func TestUsersTextStaysTextInStoresLogsAndTables(t *testing.T) {
	const (
		quoted = `Robert'); DROP TABLE projects; -- \\' ? {schema} \u001b[2J\n`
		text   = "Robert'); DROP TABLE projects; -- \\' ? {schema} \x1b[2J\n"
	)
	s := newSite(t, layout{})
	s.set("PINSYNC_LOG_FORMAT=text")
	s.addProjects(1, 1, 1, "Old")
	in := s.start()
	s.consume(record(cities, "1", `{"Id":1,"ReplicaVersion":1,"Name":"`+quoted+`"}`, "MessageId", text),
		record(cities, text, "{}", "ContractVersion", text),
		record(developers, "1", `{"Id":"`+guid(1)+`","Version":1,"Name":"`+quoted+`","Status":"`+quoted+`"}`))

	equal(t, "the project's city", s.published()[0].CityName, text)
	equal(t, "the developer", runJSON[[]label](s, 0, "get", "developer", guid(1))[0].Name, text)
	for _, output := range []string{in.log(), s.run(0, "get", "city", "1").Stdout, s.run(0, "dlq", "list", "handbook").Stdout} {
		if s.contains(output, "Robert"); strings.Contains(output, "\x1b") {
			t.Errorf("an escape sequence got through: %q", output)
		}
	}
}

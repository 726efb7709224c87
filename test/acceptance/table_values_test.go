package acceptance

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestValuesAsProducersWriteThemAreStoredShownAndVerified(t *testing.T) {
	const months = 150 // An insert may span 100 partitions.
	s := developerSite(t)
	s.declare("flat")
	s.clickHouse(`CREATE TABLE {db}.dim_flat (
		FlatId UUID, Price Decimal(18, 2), BuiltOn Date, SoldAt Nullable(DateTime('Asia/Almaty')), Extra String DEFAULT '', IsFree UInt8 DEFAULT 0,
		Place Nullable(IPv6), Door Tuple(Lat Nullable(Float64), Lon Nullable(Float64)), Rooms Nested(Kind String, Area Float64),
		"Address.City" Nullable(String), Number String DEFAULT '1', Floor UInt32 MATERIALIZED toUInt32(Number),
		SourceVersion Int64, UpsertedAt DateTime
	) ENGINE = ReplacingMergeTree(UpsertedAt) PARTITION BY toYYYYMM(BuiltOn) ORDER BY FlatId`)
	s.run(0, "migrate")
	flat := func(n int, fields string) *kgo.Record {
		return record("flat", guid(n), fmt.Sprintf(`{"Id":%q,"Version":1,"Offer":{"Price":1.005},"BuiltOn":%d%s}`, guid(n), 31*n, fields))
	}
	s.produce(series(months, func(n int) *kgo.Record { return flat(n, "") })...)
	s.produce(
		flat(201, `,"Rooms":{"Kind":["hall","bath"],"Area":[20]}`),
		flat(202, `,"Number":""`),
		flat(203, `,"SoldAt":"2026-03-01T12:00","Extra":{"lifts":[1,2]},"IsFree":true,"Place":"2001:db8::7","Door":{"lat":43.25,"lon":76.5},`+
			`"Rooms":[{"Kind":"hall","Area":20}],"Address":{"City":"Almaty"}`),
	)
	in := s.start()
	s.awaitCommitted("flat")
	in.stop()

	s.wantDimension("SELECT count() FROM {db}.dim_flat_latest", fmt.Sprint(months+1))
	s.wantDimension(`SELECT Price, SoldAt, Extra, IsFree, Place, Door, Rooms.Area, "Address.City" FROM {db}.dim_flat_latest WHERE FlatId = '`+guid(203)+"'",
		`1.01|2026-03-01 12:00:00|{"lifts":[1,2]}|1|2001:db8::7|(43.25,76.5)|[20]|Almaty`)
	s.contains(s.run(0, "get", "flat", guid(203)).Stdout, "2001:db8::7", `{"Lat":43.25,"Lon":76.5}`, "Almaty")
	s.contains(s.run(0, "dlq", "list", "flat").Stdout, "Rooms.Area must have as many elements", "STORE_REFUSED")
	equal(t, "dead letters", s.end("flat_dlq"), 2)
	s.run(0, "dlq", "discard", "flat", "--all")
	s.run(0, "verify", "flat", "--strict")
}

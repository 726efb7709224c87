package clickhouse_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// columnTypes has for each type: a value as it is sent and as the server shows it, the
// least change to it in SQL, and values that do not fit.
var columnTypes = []struct {
	sql, sent, shown, damage string
	misfits                  []string
}{
	{"String", `"a?\\'\n"`, `a?\\\'\n`, `'a'`, []string{`"\ud800"`, `null`}},
	{"FixedString(4)", `"я"`, `я\0\0`, `'я '`, []string{`"яяя"`}},
	{"LowCardinality(Nullable(String))", `null`, `\N`, `''`, nil},
	{"Bool", `true`, `true`, `false`, []string{`2`}},
	{"Int8", `-128`, `-128`, `127`, []string{`128`, `-129`, `1.5`}},
	{"UInt16", `"65535.0"`, `65535`, `0`, []string{`65536`, `-1`}},
	{"Int64", `-9223372036854775808`, `-9223372036854775808`, `0`, []string{`9223372036854775808`}},
	{"UInt64", `18446744073709551615`, `18446744073709551615`, `0`, []string{`18446744073709551616`}},
	{"Float32", `0.1234567891`, `0.12345679`, `0.1234568`, []string{`1e39`, `"1,5"`}},
	{"Float64", `"NaN"`, `nan`, `0`, []string{`1e999`}},
	{"Decimal(9, 2)", `-1.2500E+1`, `-12.5`, `toDecimal32('-12.51', 2)`, []string{`9999999.995`, `1e7`, `"1 000"`, `1e999999999`, `""`}},
	{"Decimal(18, 2)", `"9999999999999999.99"`, `9999999999999999.99`, `toDecimal64('9999999999999999.98', 2)`, []string{`1e16`}},
	{"Nullable(Decimal(38, 10))", `1234567890123456789012345678.0123456789`, `1234567890123456789012345678.0123456789`, `NULL`, nil},
	{"Decimal(76, 1)", `-1e74`, "-1" + strings.Repeat("0", 74), `0`, []string{`1e75`}},
	{"UUID", `"{0B9C1D2E-0000-4000-8000-00000000000A}"`, `0b9c1d2e-0000-4000-8000-00000000000a`, `Key`, []string{`"x"`}},
	{"Nullable(UUID)", `""`, `\N`, `Key`, []string{`1`}},
	{"Date", `"2149-06-06T00:30:00+03:00"`, `2149-06-06`, `'2149-06-05'`, []string{`"2149-06-07"`, `"1969-12-31"`}},
	{"Date32", `"1900-01-01"`, `1900-01-01`, `'1900-01-02'`, []string{`"0001-01-01T00:00:00"`, `"2300-01-01"`}},
	{"DateTime('Asia/Tokyo')", `"2106-02-07T06:28:15.9Z"`, `2106-02-07 15:28:15`, `0`, []string{`"2106-02-07T06:28:16Z"`}},
	{"Nullable(DateTime64(2, 'UTC'))", `"1969-12-31T23:59:58.129Z"`, `1969-12-31 23:59:58.12`, `'1969-12-31 23:59:58.13'`, []string{`"soon"`}},
	{"DateTime64(9, 'UTC')", `"2262-01-01T00:00:00.000000001Z"`, `2262-01-01 00:00:00.000000001`, `'2262-01-01'`, []string{`"2263-01-01"`}},
	{`Enum8('a, (b' = -1, 'It\'s' = 2)`, `"IT'S"`, `It\'s`, `'a, (b'`, []string{`"c"`, `3`}},
	{"Nullable(Enum16('a' = 300))", `null`, `\N`, `'a'`, nil},
	{"Array(LowCardinality(String))", `["b", "a"]`, `['b','a']`, `['a','b']`, []string{`"a"`, `[null]`}},
	{"Array(Array(Nullable(UInt8)))", `[[1,null],[],null]`, `[[1,NULL],[],[]]`, `[[1],[NULL],[]]`, []string{`[[256]]`}},
	{"Map(LowCardinality(String), Decimal(9, 1))", `{"b":1,"a":2}`, `{'b':1,'a':2}`, `map('b',2,'a',1)`, []string{`[]`, `{"a":1,"a":2}`}},
	{"Map(UInt8, Array(Date))", `{"1":["2024-01-02"]}`, `{1:['2024-01-02']}`, `map()`, []string{`{"256":[]}`, `{"1":[],"1.0":[]}`}},
	{"Int128", `-170141183460469231731687303715884105728`, `-170141183460469231731687303715884105728`, `0`, []string{`170141183460469231731687303715884105728`}},
	{"Nullable(UInt256)", `"7.0"`, `7`, `8`, []string{`-1`, `1.5`, "1" + strings.Repeat("0", 78)}},
	{"IPv4", `"10.0.0.1"`, `10.0.0.1`, `'1.0.0.10'`, []string{`"::1"`, `"10.0.0.256"`, `1`}},
	{"Nullable(IPv6)", `"10.0.0.1"`, `::ffff:10.0.0.1`, `'::1'`, []string{`"fe80::1%eth0"`}},
	{"Point", `[37.6,-0.5]`, `(37.6,-0.5)`, `(37.6,1)`, []string{`[1]`, `[1,2,3]`, `{"x":1,"y":2}`}},
	{"Polygon", `[[[0,0],[1,1]]]`, `[[(0,0),(1,1)]]`, `[[(0,0)],[(1,1)]]`, []string{`[[0,0]]`}},
	{"Tuple(Lat UInt8, `a b` LowCardinality(Nullable(String)))", `{"lat":1,"other":2}`, `(1,NULL)`, `(1,'')`, []string{`{"Lat":256}`, `{}`, `1`}},
	{"Array(Tuple(K String, M Map(String, Int8)))", `{"K":["a","b"]}`, `[('a',{}),('b',{})]`, `[('a',map('x',0)),('b',map())]`, []string{`{"K":["a"],"M":[]}`}},
}

// typedFields returns an event's fields, one of which may have another value.
func typedFields(changed int, value string) string {
	var fields []string
	for i, c := range columnTypes {
		if i == changed {
			c.sent = value
		}
		fields = append(fields, fmt.Sprintf(`"c%d":%s`, i, c.sent))
	}
	return strings.Join(fields, ",")
}

func TestEachTypeIsStoredAndVerifiedExactly(t *testing.T) {
	var columns, damages []string
	var messages []event.Message
	for i, c := range columnTypes {
		columns = append(columns, fmt.Sprintf("C%d %s", i, c.sql))
		damages = append(damages, fmt.Sprintf("if(Key = '%s', CAST(%s AS %s), C%d) AS C%[4]d", id(i+1), c.damage, c.sql, i))
		messages = append(messages, snapshot(i+1, 1, typedFields(-1, "")))
	}
	d := declare(t, strings.Join(columns, ", "))
	d.consume(messages...)
	shown := strings.Split(d.sql("SELECT * EXCEPT (Key, SourceVersion, UpsertedAt) FROM $db.dim_latest LIMIT 1"), "\t")
	decode := d.decoder()
	for i, c := range columnTypes {
		if shown[i] != c.shown {
			t.Errorf("%s: %s is stored as %s, want %s", c.sql, c.sent, shown[i], c.shown)
		}
		for _, misfit := range c.misfits {
			_, _, err := decode(snapshot(1, 1, typedFields(i, misfit)))
			if defect, ok := errors.AsType[*event.Defect](err); !ok || !regexp.MustCompile(fmt.Sprintf("^C%d[ .]", i)).MatchString(defect.Reason) {
				t.Errorf("%s: %s gave %v, want a defect that names the field", c.sql, misfit, err)
			}
		}
	}
	d.wantDrift(0)

	// Each row is damaged in another column.
	d.sql("INSERT INTO $db.dim SELECT * REPLACE (" + strings.Join(damages, ", ") + ") FROM $db.dim")
	d.wantDrift(len(columnTypes))
	d.rebuild()
	d.sql("OPTIMIZE TABLE $db.dim FINAL")
	d.wantDrift(0)
}

func TestLowCardinalityWithinAMap(t *testing.T) {
	d := declare(t, "M Map(LowCardinality(String), Array(LowCardinality(Nullable(String)))), CONSTRAINT small CHECK length(M) < 2")
	d.consume(snapshot(1, 1, `"M":{}`))
	d.consume(snapshot(2, 1, `"M":{"a":["x",null,"","x"]}`), snapshot(3, 1, `"M":{"a":[]}`), snapshot(4, 1, `"M":{"":["y"]}`))
	d.want("SELECT M FROM $db.dim ORDER BY Key", "{}\n{'a':['x',NULL,'','x']}\n{'a':[]}\n{'':['y']}")
	d.wantDrift(0)

	row, _, err := d.decoder()(snapshot(5, 1, `"M":{"a":[],"b":[]}`))
	must(t, err)
	defects, err := d.table.Screen(t.Context(), []dimension.Record{row})
	if err != nil || len(defects) != 1 {
		t.Errorf("got the defects %v and the error %v, want one defect", defects, err)
	}
}

package jsoncodec

import (
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/advice"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
)

// Format says how a producer wraps its events. The zero value is a bare JSON object
// with the metadata in headers. Its fields are:
//
//   - Framing, which is empty or [SchemaRegistry].
//   - Payload, the path of the event within the value: an object, or a string that holds
//     one. $ is the value itself.
//   - Metadata, a map[string]string that says where an item is: at a path within the value,
//     or in the header of some name. The items are MessageId, CreatedAt, OccurredAt,
//     ContractVersion, CorrelationId, traceparent and tracestate. One that is not listed is
//     in the header of its own name.
//   - TimeLayout, in the notation of package time, which is tried when no standard spelling fits.
//   - TimeZone, the *time.Location of a time that names none. The default is the zone of
//     a declared dimension's column, and elsewhere UTC.
//
// A path is $ and names joined by dots, such as $.message.id. Its names are matched
// as those of fields are.
type Format = decode.Format

// Framing is what comes before the JSON of a value.
type Framing = decode.Framing

// SchemaRegistry is a zero byte and a 4-byte schema id. A value without them is read too.
const SchemaRegistry = decode.SchemaRegistry

// Mapping says how a producer's event differs from the fields that are read of it.
// Its Fields give the path within the event of each field that is not under its own name,
// and its Enums give the names of a text field's numbers:
//
//	jsoncodec.Mapping{
//		Fields: map[string]string{"RegionId": "$.Region.Id"},
//		Enums:  map[string]map[int64]string{"Status": {0: "Draft", 1: "Published"}},
//	}
//
// In place of a path, none says that an optional field or a column is not read, and gets its
// default. The path of a field that is called none is $.none.
type Mapping = decode.Mapping

// SettingError says which part of a [Format] or a [Mapping] cannot work. Its Key is as in
// the config file, such as ["metadata", "MessageId"], and its Reason says why.
type SettingError = decode.SettingError

// Inspection says how a topic's events fit a codec, as the topics command prints it.
type Inspection = advice.Inspection

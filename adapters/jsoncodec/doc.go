// Package jsoncodec reads and writes the platform's events, which are JSON.
//
// By default a value is one JSON object and the metadata is in headers:
// [DecodeHandbook], [DecodeDeveloper] and [EncodeProject]. A [Format] and a [Mapping]
// describe producers that write something else, for [NewHandbookCodec] and
// [NewDimensionCodec]; [NewEnvelope] writes such a format. A new dimension needs only
// a [RowReader], which calls the getters of an [Object], or only its table: see [Declared].
//
// Package eventfile reads and writes files of events.
package jsoncodec

// Package jsoncodec reads and writes the platform's events, which are JSON. It also
// reads and writes event files.
//
// By default a value is one JSON object and the metadata is in headers:
// [DecodeHandbook], [DecodeDeveloper] and [EncodeProject]. A [Format] and a [Mapping]
// describe producers that write something else, for [NewHandbookCodec] and
// [NewDimensionCodec]; [NewEnvelope] writes such a format. A new dimension needs only
// a [RowReader], and accepts the same spellings.
package jsoncodec

// Package jsoncodec is the platform's wire format: one JSON object for a value,
// with the metadata in headers. It also reads and writes event files.
//
// [DecodeHandbook], [DecodeDeveloper] and [EncodeProject] are the built-in
// codecs. A new dimension's decoder is a few lines over [ParseObject] and
// [DimensionMetadata], and accepts the same spellings.
package jsoncodec

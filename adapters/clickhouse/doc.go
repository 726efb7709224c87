// Package clickhouse keeps dimensions in ClickHouse, over the native protocol.
//
// [Open] describes a server, [NewDevelopers] gives the built-in dimension,
// [NewTable] one whose rows are a host's structs, and [NewDeclared] one that only its
// table describes. Reads never use FINAL, and are right before and after a merge.
//
// This package maps the rows and writes the SQL, and lets no text from a row into
// a statement. The wire is left to an internal one.
package clickhouse

// Package clickhouse keeps dimensions in ClickHouse, over the native protocol.
//
// [Open] describes a server, [NewDevelopers] gives the built-in dimension and
// [NewTable] one of the host's own. Reads never use FINAL, and are right before
// and after a merge.
//
// The client, uptrace/go-clickhouse, has faults that lose or garble data without
// an error. It is therefore used narrowly: this package pools the connections,
// maps the rows and writes the SQL, and lets no text from a row into a statement.
package clickhouse

// Package clickhouse keeps dimensions in ClickHouse, over the native protocol.
//
// [Open] describes a server, [NewDevelopers] gives the built-in dimension,
// [NewTable] one whose rows are a host's structs, and [NewDeclared] one that only its
// table describes. Reads are right before and after a merge.
//
// No text from a row enters a statement. A [Table] reads and inserts the rows itself, and leaves
// each other job to an internal package. Each of those uses only the ones below it:
//
//	migrate                 plans and makes the tables and the view
//	positions, ledgerstore  keep two of the tables that dimensions share
//	registry                keeps the third, with their definitions
//	screen                  finds the rows that an insert would refuse
//	rows                    turns a dimension's rows into cells, and back
//	replica                 tells whether a server has its replicas' rows
//	catalog                 reads tables and engines, and says which can be kept right
//	database                turns a DSN into connections, and runs statements
//	layout                  maps a struct to columns
//	sqltext                 quotes what enters a statement, and scans the server's SQL
//	native                  speaks the protocol
package clickhouse

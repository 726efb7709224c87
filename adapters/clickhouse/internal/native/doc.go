// Package native speaks ClickHouse's native protocol: it pools connections, runs
// statements and copies rows to and from blocks. It knows no table and no row
// type. A caller names the columns and lends the cells, so both may be known only
// at run time, and it never sees which connection served it.
//
// The client, uptrace/go-clickhouse, has faults that lose or garble data without
// an error. It is therefore used narrowly, and only here.
package native

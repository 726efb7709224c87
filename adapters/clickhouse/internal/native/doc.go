// Package native speaks ClickHouse's native protocol: it pools connections, runs
// statements and turns rows of cells into blocks. It knows no table and no row type,
// and a caller sees which server answered only in a Session.
//
// The client, uptrace/go-clickhouse, has faults that lose or garble data without
// an error. It is therefore used narrowly, and only here. It converts no value: we
// write a block's bytes, and read nothing but strings.
package native

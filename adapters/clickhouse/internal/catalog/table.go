// Package catalog reads tables as the server has them, and says whether one can be kept right.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/ports"
)

// Table is a table or a view. It has no columns if it does not exist.
type Table struct {
	Name, Comment string
	ID            uuid.UUID
	Columns       []Column
	// Server is the id of the server that described it, as in native.Session.
	Server   string
	Contents Contents
	// Checks include those of the table behind a Distributed one.
	Checks []Check

	// Storage is the table that holds the rows: this one, or the one behind a Distributed table.
	// The Engine, the Keys and the columns with a TTL are its own.
	Storage FullName
	Engine  Engine
	Keys
	expiring []string

	// Cluster and shardingKey are SQL, and empty unless the table is Distributed.
	Cluster     string
	shardingKey string
}

// Contents tell, without reading a row, that a table's rows have changed. A merge changes them too.
type Contents struct {
	// Known is false if the server does not hold the rows, or hides their size.
	Known       bool
	server      string
	id          uuid.UUID
	rows, bytes int64
}

// Keys are a table's. Each has columns by their names, and other expressions as SQL.
type Keys struct{ SortingKey, PrimaryKey, PartitionKey []string }

// Scatters reports whether rows with one value of the column id may never merge.
func (k Keys) Scatters(id string) bool {
	return len(k.PartitionKey) > 0 || !slices.Equal(k.SortingKey, []string{id})
}

// Indexes reports whether the server can read a range of a column's values without reading the rest.
func (k Keys) Indexes(column string) bool { return len(k.PrimaryKey) > 0 && k.PrimaryKey[0] == column }

// Column is a column of a Table. Its Type and Default are SQL, as the server wrote them.
type Column struct{ Name, Type, DefaultKind, Default string }

// Writable is false of a MATERIALIZED, ALIAS or EPHEMERAL column.
func (c Column) Writable() bool { return c.DefaultKind == "" || c.DefaultKind == "DEFAULT" }

// FullName names a table of any database.
type FullName struct{ Database, Table string }

// Condition selects the table's rows of a system table, which has its name in nameColumn.
func (n FullName) Condition(nameColumn string) string {
	return fmt.Sprintf("database = %s AND %s = %s", sqltext.Text(n.Database), nameColumn, sqltext.Text(n.Table))
}

// Exists is also false of a table whose columns the user may not see.
func (t Table) Exists() bool { return len(t.Columns) > 0 }

// Column returns the column of that name.
func (t Table) Column(name string) (Column, bool) {
	for _, c := range t.Columns {
		if c.Name == name {
			return c, true
		}
	}
	return Column{}, false
}

// Distributed reports whether the rows lie in tables behind this one.
func (t Table) Distributed() bool { return t.Cluster != "" }

// Replicated reports whether each of several servers fetches its own copy of the rows.
func (t Table) Replicated() bool { return strings.HasPrefix(t.Engine.Name, "Replicated") }

// SameOnEveryServer is true of a Distributed table, and of one in ClickHouse Cloud's shared storage.
func (t Table) SameOnEveryServer() bool {
	return t.Distributed() || strings.HasPrefix(t.Engine.Name, "Shared")
}

// Tables are some of a database's, by name. A Distributed one is not complete until Describe has followed it.
type Tables map[string]Table

// Read returns the tables of those names, whether they exist or not, in one statement.
func Read(ctx context.Context, db *database.DB, names ...string) (Tables, error) {
	return read(ctx, db, db.Name, names...)
}

// Describe returns the tables of those names, whether they exist or not.
func Describe(ctx context.Context, db *database.DB, names ...string) (map[string]Table, error) {
	all, err := Read(ctx, db, names...)
	if err != nil {
		return nil, err
	}
	return all.Describe(ctx, db, names...)
}

// Describe returns those of all that have these names.
func (all Tables) Describe(ctx context.Context, db *database.DB, names ...string) (described map[string]Table, err error) {
	described = make(map[string]Table, len(names))
	for _, name := range names {
		described[name] = all[name]
		if all[name].Engine.Name != "Distributed" {
			continue
		}
		described[name], err = follow(ctx, db, all[name])
		if err != nil {
			return nil, err
		}
	}
	return described, nil
}

// DescribeEngine returns only a table's name and that of its engine, which is empty if the table
// is missing. It costs far less than Describe.
func DescribeEngine(ctx context.Context, db *database.DB, name string) (Table, error) {
	storage := FullName{db.Name, name}
	engine, err := database.Value[string](ctx, db, "SELECT engine FROM system.tables WHERE "+storage.Condition("name"))
	return Table{Name: name, Storage: storage, Engine: Engine{Name: engine}}, err
}

func read(ctx context.Context, db *database.DB, databaseName string, names ...string) (Tables, error) {
	tables := make(Tables, len(names))
	literals := make([]string, len(names))
	for i, name := range names {
		tables[name] = Table{Name: name}
		literals[i] = sqltext.Literal(name)
	}
	type row struct {
		Name, Comment, Engine                string
		SortingKey, PrimaryKey, PartitionKey string
		Statement, Server                    string
		ID                                   uuid.UUID
		Columns                              [][]string
		Rows, Bytes                          *int64
	}
	found, err := database.Query[row](ctx, db, fmt.Sprintf(`
		SELECT t.name, t.comment, t.engine_full, t.sorting_key, t.primary_key, t.partition_key, t.create_table_query, toString(serverUUID()), t.uuid, c.list,
			t.total_rows, t.total_bytes
		FROM (SELECT name, comment, engine_full, sorting_key, primary_key, partition_key, create_table_query, uuid, total_rows, total_bytes FROM system.tables
			WHERE database = %[1]s AND name IN (%[2]s)) AS t
		JOIN (SELECT table, arraySort((_, at) -> at, groupArray([name, type, default_kind, default_expression]), groupArray(position)) AS list
			FROM system.columns WHERE database = %[1]s AND table IN (%[2]s) GROUP BY table) AS c ON c.table = t.name`,
		sqltext.Literal(databaseName), strings.Join(literals, ", ")))
	if err != nil {
		return nil, err
	}
	for _, r := range found {
		table := Table{
			Name: r.Name, Comment: r.Comment, ID: r.ID, Server: r.Server,
			Storage: FullName{databaseName, r.Name}, Engine: parseEngine(r.Engine),
			Keys: Keys{SortingKey: parseKey(r.SortingKey), PrimaryKey: parseKey(r.PrimaryKey), PartitionKey: parseKey(r.PartitionKey)},
		}
		if r.Rows != nil && r.Bytes != nil {
			table.Contents = Contents{Known: true, server: r.Server, id: r.ID, rows: *r.Rows, bytes: *r.Bytes}
		}
		table.Checks, table.expiring = parseElements(r.Statement)
		for _, c := range r.Columns {
			table.Columns = append(table.Columns, Column{Name: c[0], Type: c[1], DefaultKind: c[2], Default: c[3]})
		}
		tables[r.Name] = table
	}
	return tables, nil
}

// follow completes a Distributed table from the one behind it, which must be on this server too.
func follow(ctx context.Context, db *database.DB, t Table) (Table, error) {
	t.Cluster = t.Engine.argument(0)
	t.Storage.Database = cmp.Or(sqltext.Unquote(t.Engine.argument(1)), db.Name)
	t.Storage.Table = sqltext.Unquote(t.Engine.argument(2))
	t.shardingKey = t.Engine.argument(3)

	tables, err := read(ctx, db, t.Storage.Database, t.Storage.Table)
	if err != nil {
		return t, fmt.Errorf("read the table behind %s: %w", t.Name, err)
	}
	behind := tables[t.Storage.Table]
	if !behind.Exists() {
		return t, t.Unfitf("is Distributed over %s.%s, which this server lacks or hides: connect to a server of a shard, and grant SELECT on it",
			t.Storage.Database, t.Storage.Table)
	}
	t.Engine = behind.Engine
	t.Keys = behind.Keys
	t.expiring = behind.expiring
	t.Checks = slices.Concat(t.Checks, behind.Checks)
	t.Contents = Contents{}
	return t, nil
}

// WhyMissing returns the error for a table that Describe did not find. It asks the server, whose
// catalog also leaves out what the user may not see. If the table does not exist, the error is
// ports.ErrNotMigrated.
func WhyMissing(ctx context.Context, db *database.DB, name string) error {
	if err := probe(ctx, db, name); err != nil {
		return err
	}
	return Table{Name: name}.Unfitf("hides its columns from this user: grant SELECT on it")
}

// WhyDeclaredMissing is WhyMissing for a table that no migration would make.
func WhyDeclaredMissing(ctx context.Context, db *database.DB, name string) error {
	err := WhyMissing(ctx, db, name)
	if errors.Is(err, ports.ErrNotMigrated) {
		return Table{Name: name}.Unfitf("does not exist: a declared dimension's table is made by its own DDL, and never by pinsync")
	}
	return err
}

// Exists is also true of a table that the user may not see.
func Exists(ctx context.Context, db *database.DB, name string) (bool, error) {
	err := probe(ctx, db, name)
	switch {
	case errors.Is(err, ports.ErrNotMigrated):
		return false, nil
	case err == nil, database.HasCode(err, database.CodeAccessDenied):
		return true, nil
	}
	return false, err
}

func probe(ctx context.Context, db *database.DB, name string) error {
	_, err := db.Pool.Query(ctx, "SELECT '' FROM "+db.Qualify(name)+" WHERE false")
	return err
}

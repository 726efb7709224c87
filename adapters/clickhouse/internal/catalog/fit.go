package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/layout"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// UnfitError says why a table cannot be kept right. Unlike an error of the server, it lasts
// until someone changes the table.
type UnfitError struct{ Table, Reason string }

func (e *UnfitError) Error() string { return "table " + e.Table + " " + e.Reason }

// Unfitf returns an *UnfitError. The reason has the table for its subject, as in "has no key".
func (t Table) Unfitf(reason string, args ...any) error {
	return &UnfitError{Table: t.Name, Reason: fmt.Sprintf(reason, args...)}
}

// Bind returns the stored column of each field.
func (t Table) Bind(fields layout.Layout) ([]native.Column, error) {
	columns := make([]native.Column, len(fields))
	for i, f := range fields {
		c, exists := t.Column(f.Column)
		columns[i] = native.Column{Name: f.Column, Type: column.Parse(c.Type)}
		switch {
		case !exists:
			return nil, t.Unfitf("has no column %s, which the field %s needs as %s", f.Column, f.Name, f.Natural.Name)
		case !f.Suits(columns[i].Type):
			return nil, t.Unfitf("has the column %s as %s, but the field %s needs %s", c.Name, c.Type, f.Name, f.Natural.Name)
		case !c.Writable():
			return nil, t.Unfitf("has the column %s as %s, so the field %s cannot be written", c.Name, c.DefaultKind, f.Name)
		}
	}
	return columns, nil
}

// CheckMerges makes sure that a merge keeps, whole, the rows that a read would return: for each
// key, the one with the greatest version or, if version is empty, the one inserted last.
func (t Table) CheckMerges(version string, key ...string) error {
	if fault := t.engineFault(version, key); fault != "" {
		engine := "ReplacingMergeTree(" + version + ")"
		if version == "" {
			engine = "ReplacingMergeTree with no version column,"
		}
		return t.Unfitf("must be a %s ordered by %s, but %s", engine, strings.Join(key, ", "), fault)
	}
	storage := t.Storage.Database + "." + t.Storage.Table
	for _, rule := range t.Engine.TTL {
		if !keepsRows(rule) {
			return t.Unfitf("has the TTL %s, which deletes rows, so that a current one is lost or an older one comes back: "+
				"run ALTER TABLE %s REMOVE TTL, or keep only the rules that move or recompress", rule, storage)
		}
	}
	if len(t.expiring) > 0 {
		return t.Unfitf("has a TTL on the column %s, which clears values that are still current: run ALTER TABLE %s MODIFY COLUMN %s REMOVE TTL",
			t.expiring[0], storage, sqltext.Quote(t.expiring[0]))
	}
	return nil
}

// engineFault returns "" if the engine and the sorting key are right.
func (t Table) engineFault(version string, key []string) string {
	found := sqltext.Unquote(t.Engine.argument(0))
	switch {
	case t.Engine.Name == "":
		return "is a view"
	case t.Engine.family() != "ReplacingMergeTree":
		return "has the engine " + t.Engine.Name
	case found == "" && version != "":
		return "has no version column, so a merge would keep the row that was inserted last, even an older one"
	case found != version:
		return "has the version column " + found + ", so a merge could keep another row than the latest"
	case len(t.Engine.Arguments) > 1:
		return "has the is_deleted argument " + t.Engine.argument(1) + ", by which an entity's latest row is hidden or dropped: " +
			"leave the argument out, and filter on that column"
	case !slices.Equal(t.SortingKey, key):
		return "is ordered by " + cmp.Or(strings.Join(t.SortingKey, ", "), "nothing")
	}
	return ""
}

// HowToReplicate is the cure for a table that only one server holds.
const HowToReplicate = `see "From one server to replicas" in docs/clusters.md`

// CheckReplication refuses a table of one server where the options promise more: the server
// would ignore a quorum. The shards of a Distributed table need no replicas.
func (t Table) CheckReplication(options database.Options) error {
	switch {
	case t.Replicated():
		return nil
	case options.Quorum > 1:
		return t.Unfitf("is not replicated, so no insert can have the quorum of %d: %s", options.Quorum, HowToReplicate)
	case options.Cluster != "" && !t.Distributed():
		return t.Unfitf("is not replicated, so the rest of the cluster %s would not get its rows: %s", options.Cluster, HowToReplicate)
	}
	return nil
}

// SharedTable defines a table that a database's dimensions have in common.
type SharedTable struct {
	Name string
	// Columns is the list in CREATE TABLE, and Row a struct with those that are read and written.
	Columns string
	Row     reflect.Type
	// Key is the columns of the sorting key, with commas between them.
	Key string
	// Version is the engine's version column. With none the row that was inserted last wins,
	// whatever the hosts' clocks.
	Version string
	// TTL is the one rule that may delete rows, if there is any, in the server's own spelling.
	TTL string
	// Settings are the engine's, if it needs any.
	Settings string
}

// DDL returns what follows the name in CREATE TABLE.
func (s SharedTable) DDL() string {
	engine := "ReplacingMergeTree"
	if s.Version != "" {
		engine += "(" + s.Version + ")"
	}
	ddl := s.Columns + "\nENGINE = " + engine + "\nORDER BY (" + s.Key + ")"
	if s.TTL != "" {
		ddl += "\nTTL " + s.TTL
	}
	if s.Settings != "" {
		ddl += "\nSETTINGS " + s.Settings
	}
	return ddl
}

// Check says why stored cannot serve as s.
func (s SharedTable) Check(stored Table) error {
	if _, err := stored.Bind(layout.Of(s.Row)); err != nil {
		return err
	}
	unbracketed := strings.NewReplacer("(", "", ")", "", " ", "").Replace // Servers differ in these.
	stored.Engine.TTL = slices.DeleteFunc(slices.Clone(stored.Engine.TTL), func(rule string) bool {
		return unbracketed(rule) == unbracketed(s.TTL)
	})
	return stored.CheckMerges(s.Version, parseKey(s.Key)...)
}

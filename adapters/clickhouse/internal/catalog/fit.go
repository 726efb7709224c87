package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/layout"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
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
	return stored.checkShared(s.Version, parseKey(s.Key))
}

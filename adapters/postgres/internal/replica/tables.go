package replica

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// replicaTable maps one kind of record to its table.
type replicaTable struct {
	name    string
	version fields
	others  fields
}

// field maps one column to a record.
type field struct {
	column, sqlType string
	// array returns the column's values in records, to bind.
	array func(records []handbook.Record) any
	// target returns where to scan the column.
	target func(r *handbook.Record) any
}

func plain[V any](name, sqlType string, in func(*handbook.Record) *V) field {
	return field{
		column: name, sqlType: sqlType,
		array: func(records []handbook.Record) any {
			return session.Column(records, func(r *handbook.Record) V { return *in(r) })
		},
		target: func(r *handbook.Record) any { return in(r) },
	}
}

func tableOf(kind handbook.Kind) replicaTable {
	type record = handbook.Record
	version := fields{plain("replica_version", "bigint", func(r *record) *int64 { return &r.Version })}
	country := plain("country_id", "bigint", func(r *record) **int64 { return &r.CountryID })
	switch kind {
	case handbook.Country:
		return replicaTable{"{schema}.handbook_countries", version, fields{
			plain("short_name", "text", func(r *record) **string { return &r.ShortName }),
			plain("default_currency_id", "bigint", func(r *record) **int64 { return &r.DefaultCurrencyID }),
			plain("default_language_id", "bigint", func(r *record) **int64 { return &r.DefaultLanguageID }),
		}}
	case handbook.Region:
		return replicaTable{"{schema}.handbook_regions", regionVersion(), fields{country}}
	case handbook.City:
		return replicaTable{"{schema}.handbook_cities", version, fields{
			country, plain("region_id", "bigint", func(r *record) **int64 { return &r.RegionID }),
		}}
	case handbook.Currency:
		return replicaTable{"{schema}.handbook_currencies", version, fields{
			plain("code", "text", func(r *record) **string { return &r.Code }),
			plain("symbol", "text", func(r *record) **string { return &r.Symbol }),
		}}
	}
	return replicaTable{name: fmt.Sprintf("{schema}.handbook_of_unknown_kind_%d", kind)}
}

// head returns the fields of a handbook.Head.
func (t replicaTable) head() fields {
	return append(fields{
		plain("id", "bigint", func(r *handbook.Record) *int64 { return &r.ID }),
		plain("name", "text", func(r *handbook.Record) *string { return &r.Name }),
	}, t.version...)
}

func (t replicaTable) all() fields {
	archived := plain("is_archived", "boolean", func(r *handbook.Record) *bool { return &r.Archived })
	return slices.Concat(t.head(), fields{archived}, t.others)
}

// regionVersion splits a region's version into microseconds and the ticks left over.
func regionVersion() fields {
	microseconds := func(r *handbook.Record) time.Time { return r.LastEventAt().Truncate(time.Microsecond) }
	ticks := func(r *handbook.Record) int64 { return r.Version - handbook.VersionAt(microseconds(r)) }
	sum := func(r *handbook.Record) any { return (*versionSum)(&r.Version) }
	return fields{
		{"last_event_at", "timestamptz", func(records []handbook.Record) any { return session.Column(records, microseconds) }, sum},
		{"last_event_ticks", "smallint", func(records []handbook.Record) any { return session.Column(records, ticks) }, sum},
	}
}

// versionSum adds up the two columns of a region's version as they are scanned.
type versionSum int64

func (v *versionSum) Scan(src any) error {
	switch part := src.(type) {
	case time.Time:
		*v += versionSum(handbook.VersionAt(part))
	case int64:
		*v += versionSum(part)
	default:
		return fmt.Errorf("a region has %v in place of its last event's time", src)
	}
	return nil
}

type fields []field

// list returns the column names, each after prefix.
func (fs fields) list(prefix string) string {
	return strings.Join(session.Column(fs, func(f *field) string { return prefix + f.column }), ", ")
}

// unnest returns a row source, named u, and the arrays to bind for it. In a FROM clause,
// unnest would first copy each array to a store of its own.
func (fs fields) unnest(records []handbook.Record) (string, []any) {
	parameters := make([]string, len(fs))
	arrays := make([]any, len(fs))
	for i, f := range fs {
		parameters[i] = fmt.Sprintf("unnest($%d::%s[])", i+1, f.sqlType)
		arrays[i] = f.array(records)
	}
	return "(SELECT " + strings.Join(parameters, ", ") + ") AS u(" + fs.list("") + ")", arrays
}

func (fs fields) targets(r *handbook.Record) []any {
	return session.Column(fs, func(f *field) any { return f.target(r) })
}

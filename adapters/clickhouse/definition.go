package clickhouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/registry"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Definitions returns the records of all the database's dimensions, or ports.ErrNotMigrated.
func (db *DB) Definitions(ctx context.Context) (definition.Records, error) {
	records, err := registry.Read(ctx, &db.database)
	if err != nil {
		return nil, fmt.Errorf("clickhouse: read the definitions in %s: %w", db.database.Name, err)
	}
	return records, nil
}

// Describe implements ports.Store. It does no I/O.
func (t *Table[R]) Describe(ctx context.Context) (ports.Description, error) {
	own := definition.Definition{definition.TableKey: t.spec.Name}
	if t.hostRows {
		own[definition.RowsKey] = definition.GoCode
	}
	if t.declared() {
		own = definition.Merge(own, rolesDefinition(t.spec.roles()))
	}
	return ports.Description{Place: t.db.Name + "." + t.spec.Name, Definition: own}, ctx.Err()
}

// rolesDefinition leaves out the usual names.
func rolesDefinition(roles dimension.Roles) definition.Definition {
	own := definition.Definition{}
	add := func(role, name, usual string) {
		if name != usual {
			own[definition.ColumnsPrefix+role] = name
		}
	}
	add("id", roles.ID, "")
	add("version", roles.Version, dimension.VersionColumn)
	add("time", roles.Time, dimension.TimeColumn)
	return own
}

// Definitions implements ports.Registry. A replica first waits for what the others have recorded.
func (t *Table[R]) Definitions(ctx context.Context) (definition.Records, error) {
	records, err := t.rounds.definitions.Ask(ctx, "", struct{}{})
	return slices.Clone(records), t.wrap("read the definition of", err)
}

// Define implements ports.Registry.
func (t *Table[R]) Define(ctx context.Context, next definition.Record) error {
	return t.wrap("write the definition of", registry.Define(ctx, t.db, next))
}

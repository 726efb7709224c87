package state

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"sync"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// program is whose Go code a definition stands for. It is the main module, so that a service and
// its own command line count as one.
var program = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != "" {
		return info.Main.Path
	}
	return "an unnamed program"
})

// NewSection returns this program's definition of a section.
func NewSection(name string, parts ...definition.Definition) definition.Section {
	return definition.Section{Name: name, Definition: definition.Merge(parts...).Of(program())}
}

// maxRaces is how often Update may lose to another process.
const maxRaces = 20

// Update changes a section's record, and returns it. change is given the record and all that the
// store has, and is called again if another process came first. If it changes nothing, nothing is written.
func Update(
	ctx context.Context, registry ports.Registry, section string, change func(*definition.Record, definition.Records) error,
) (definition.Record, error) {
	for range maxRaces {
		records, err := registry.Definitions(ctx)
		if err != nil {
			return definition.Record{}, err
		}
		stored := records.Of(section)
		next := stored
		if err := change(&next, records); err != nil {
			return definition.Record{}, err
		}
		if reflect.DeepEqual(next, stored) {
			return stored, nil
		}
		next.Revision++
		if next.Copy == uuid.Nil {
			next.Copy = uuid.New()
		}
		if err := registry.Define(ctx, next); err != nil {
			return definition.Record{}, fmt.Errorf("record the definition: %w", err)
		}
	}
	return definition.Record{}, fmt.Errorf("record the definition: the store does not show what was written for %s", section)
}

// UpdateHistory changes what a section remembers of its audits. It calls change again only if the
// store does not show the result.
func UpdateHistory(ctx context.Context, registry ports.Registry, section string, change func(*audit.History)) error {
	var written *audit.History
	_, err := Update(ctx, registry, section, func(record *definition.Record, _ definition.Records) error {
		if written == nil || !record.Audits.Equal(*written) {
			change(&record.Audits)
			written = new(record.Audits)
		}
		return nil
	})
	return err
}

// RecordDefinitions records each of own that has no stored definition, in order. It returns a
// *definition.Mismatch if the store has another.
func RecordDefinitions(ctx context.Context, registry ports.Registry, own ...definition.Section) error {
	for _, section := range own {
		_, err := Update(ctx, registry, section.Name, func(record *definition.Record, all definition.Records) error {
			record.Definition = section.Definition
			return all.Check(own)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Replace records each of own, whatever is stored. Another section that had the same table loses its definition.
func Replace(ctx context.Context, registry ports.Registry, own ...definition.Section) error {
	records, err := registry.Definitions(ctx)
	if err != nil {
		return err
	}
	var sections []definition.Section
	for _, section := range own {
		sections = append(sections, section)
		for _, rival := range records.Rivals(section) {
			sections = append(sections, definition.Section{Name: rival.Section})
		}
	}
	for _, section := range sections {
		_, err := Update(ctx, registry, section.Name, func(record *definition.Record, _ definition.Records) error {
			record.Redefine(section.Definition)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

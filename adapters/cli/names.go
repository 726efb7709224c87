package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

func (sys *system) streamNames() []string {
	var names []string
	for _, st := range sys.plan.Streams {
		names = append(names, st.Name)
	}
	return names
}

func (sys *system) runnableNames() []string {
	if sys.plan.Outbox == nil {
		return sys.streamNames()
	}
	return append(sys.streamNames(), ports.StreamOutbox)
}

func namesOf(kinds []part.Kind) []string {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// checkName refuses an argument that is not among known. The likely cause is a shell without
// the config file, so the stores are asked whether they have a dimension of that name.
func (sys *system) checkName(ctx context.Context, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	unknown := fmt.Errorf("%q is not %s (see %s --help)", name, listWithOr(known), sys.plan.Name)
	if sys.openStores() != nil {
		return unknown
	}
	isNamed := func(section definition.Section) bool {
		dimension, ok := strings.CutPrefix(section.Name, definition.DimensionPrefix)
		return ok && (name == dimension || name == dimensionKindPrefix+dimension)
	}
	for _, store := range sys.stores {
		// A store that cannot be asked changes nothing: the name is unknown here either way.
		if sections, _ := recordedSections(ctx, store); slices.ContainsFunc(sections, isNamed) {
			return fmt.Errorf("%s knows the dimension %q, but %w", store, name, errNotInFile)
		}
	}
	return unknown
}

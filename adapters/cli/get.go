package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

type getCmd struct {
	Kind   string   `arg:"" help:"${kinds}."`
	IDs    []string `arg:"" name:"id" help:"Numbers, or GUIDs for projects and dimensions."`
	Format format   `embed:""`
}

func (c *getCmd) Help() string { return "It needs no broker. Exit 1 means that an id was not found." }

func (c *getCmd) Run(ctx context.Context, sys *system, con console) error {
	if err := sys.checkName(ctx, c.Kind, namesOf(sys.kinds())); err != nil {
		return err
	}
	if err := sys.requireStores(); err != nil {
		return err
	}
	kinds := sys.kinds()
	kind := kinds[indexOfKind(kinds, c.Kind)]
	if err := sys.checkReadable(ctx, kind.Stream); err != nil {
		return err
	}
	listing, err := kind.Read(ctx, c.IDs)
	if err != nil {
		return err
	}

	var results []jsontext.Value
	rows := [][]any{listing.Header}
	for _, e := range listing.Entries {
		if e.JSON == nil {
			fmt.Fprintf(con.err, "%s %s was not found\n", c.Kind, e.ID)
			continue
		}
		results = append(results, e.JSON)
		rows = append(rows, e.Cells)
	}
	err = c.Format.print(con, results, func(t *table) {
		for _, row := range rows {
			t.row(row...)
		}
	})
	if err == nil && len(results) < len(listing.Entries) {
		return errFound
	}
	return err
}

// checkReadable refuses a stream with another definition than its store's. Rows can be shown
// without another program's Go code.
func (sys *system) checkReadable(ctx context.Context, name string) error {
	built, err := sys.build(selection{name}, nil)
	if err != nil {
		return err
	}
	err = built.streams[0].CheckDefinition(ctx)
	if mismatch, ok := errors.AsType[*definition.Mismatch](err); ok && mismatch.OnlyGoCode() {
		return nil
	}
	return err
}

const dimensionKindPrefix = "dim_"

// kinds returns what get can read, and more. If a dimension's name is taken, as "project" is by the
// project table, it is called "dim_" and its name.
func (sys *system) kinds(more ...part.Kind) []part.Kind {
	kinds := slices.Concat(sys.plan.Kinds, more)
	for _, st := range sys.plan.Streams {
		if st.Rows == nil {
			continue
		}
		kind := *st.Rows
		if indexOfKind(kinds, kind.Name) >= 0 {
			kind.Name = dimensionKindPrefix + kind.Name
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

func indexOfKind(kinds []part.Kind, name string) int {
	return slices.IndexFunc(kinds, func(k part.Kind) bool { return k.Name == name })
}

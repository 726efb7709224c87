package cli

import (
	"context"

	"github.com/pin-chessboard/pinsync/app"
)

type rebuildCmd struct {
	Stream streamArg `embed:""`
	Format format    `embed:""`
}

func (c *rebuildCmd) Help() string {
	return "It writes only what is wrong, never lowers a version, and is safe while run runs. Exit 1 means that the store refused a repair."
}

type rebuildJSON struct {
	auditJSON
	RepairedRows      int64       `json:"repaired_rows"`
	RefreshedProjects int64       `json:"refreshed_projects"`
	Unrepaired        findingJSON `json:"unrepaired"`
}

func (c *rebuildCmd) Run(ctx context.Context, sys *system, con console) error {
	return c.Stream.with(sys, func(st stream) error {
		r, err := withProgress(con, "rebuilding", func(p app.Progress) (app.Report, error) { return st.Rebuild(ctx, p) })
		if err != nil {
			return err
		}
		result := rebuildJSON{newAuditJSON(st.Name(), r), r.RepairedRows, r.RefreshedProjects, findingJSON(r.Unrepaired)}
		err = c.Format.print(con, result, func(t *table) {
			result.table(t)
			t.line("Rows repaired: %d. Projects refreshed: %d.", r.RepairedRows, r.RefreshedProjects)
			if r.Unrepaired.Count > 0 {
				t.line("The store refused %d repairs:", r.Unrepaired.Count)
			}
			for _, example := range r.Unrepaired.Examples {
				t.row(example)
			}
		})
		if err == nil && r.Unrepaired.Count > 0 {
			return errFound
		}
		return err
	})
}

package postgres_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// asNewRole returns a pool whose role has every right to the tables, but owns none.
func (h testHost) asNewRole(t *testing.T) (db *bun.DB, role string) {
	t.Helper()
	role = stacktest.Name(t)
	h.exec(t, fmt.Sprintf(`CREATE ROLE %s; GRANT USAGE ON SCHEMA chessboard TO %[1]s;
		GRANT ALL ON ALL TABLES IN SCHEMA chessboard, public TO %[1]s`, role))
	t.Cleanup(func() {
		_, err := h.pool.Exec(context.WithoutCancel(t.Context()), fmt.Sprintf("DROP OWNED BY %s CASCADE; DROP ROLE %[1]s", role))
		must(t, err)
	})
	return open(t, h.pool.Config().ConnString()+"&role="+role), role
}

func TestAPolicyThatMayHideProjectsIsRefused(t *testing.T) {
	mapped := func(db *bun.DB) postgres.ProjectFactory {
		projects, err := postgres.NewMappedProjects(db, estates(), postgres.Config{})
		must(t, err)
		return projects.In
	}
	builtIn := func(db *bun.DB) postgres.ProjectFactory {
		return postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{}).In
	}
	own := func(*bun.DB) postgres.ProjectFactory {
		return func(tx bun.Tx) ports.ProjectStore { return sqlSitesIn(tx.Tx) }
	}
	for name, test := range map[string]struct {
		table    string
		projects func(*bun.DB) postgres.ProjectFactory
		checked  bool
	}{
		"a mapped table":     {`"Estates"`, mapped, true},
		"beneath the view":   {"owners", mapped, true},
		"the built-in table": {"chessboard.projects", builtIn, true},
		"the outbox":         {"chessboard.pinsync_outbox", mapped, true},
		"a host's own store": {"sites", own, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := withEstate(t)
			migrated(t, h.db, postgres.Config{})
			h.exec(t, `CREATE TABLE owners (name text);
				CREATE OR REPLACE VIEW snapshots AS SELECT "Id" AS id, to_jsonb(ARRAY(TABLE owners)) AS payload FROM "Estates"`)
			db, role := h.asNewRole(t)
			h.exec(t, "ALTER VIEW snapshots OWNER TO "+role)
			store := postgres.NewStore(db, test.projects(db), postgres.Config{})
			works := func() {
				must(t, store.CheckShape(t.Context()))
				_, err := renameCity(t.Context(), store, "New")
				must(t, err)
			}
			refused := func(err error) bool {
				table := strings.TrimPrefix(test.table, "chessboard.")
				return meaning(err) == "retry" && strings.Contains(err.Error(), "BYPASSRLS") && strings.Contains(err.Error(), table)
			}

			works()
			h.exec(t, "ALTER TABLE "+test.table+" ENABLE ROW LEVEL SECURITY")
			if _, err := renameCity(t.Context(), store, "Missed"); !refused(err) {
				t.Errorf("a rename gave %v, want the cure", err)
			}
			if err := store.CheckShape(t.Context()); test.checked && !refused(err) {
				t.Errorf("CheckShape gave %v, want the cure", err)
			}
			h.exec(t, "ALTER ROLE "+role+" BYPASSRLS")
			works()
		})
	}
}

// tenantSites is a store that relies on a policy, and says so.
type tenantSites struct {
	ports.ProjectStore
	exec execFunc
}

func (s tenantSites) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	if err := s.exec(ctx, "SET LOCAL row_security = on"); err != nil {
		return err
	}
	return s.ProjectStore.Find(ctx, filter, page)
}

func TestAHostKeepsItsPoliciesWhereItAsksForThem(t *testing.T) {
	h := newHost(t, "bun")
	h.sites(t)
	h.db, _ = h.asNewRole(t)
	h.exec(t, "ALTER TABLE sites ENABLE ROW LEVEL SECURITY")
	asking := h.lending(postgres.Config{}, func(sites ports.ProjectStore, exec execFunc) ports.ProjectStore { return tenantSites{sites, exec} })
	must(t, asking.Atomically(t.Context(), findAll))

	plain := h.lending(postgres.Config{}, func(sites ports.ProjectStore, _ execFunc) ports.ProjectStore { return sites })
	must(t, joining{plain, h}.Atomically(t.Context(), findAll))
}

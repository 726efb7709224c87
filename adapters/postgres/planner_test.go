package postgres_test

import (
	"context"
	"errors"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

// The server itself fails a statement that runs under the wrong settings.
const (
	ourSettings, hostSettings = "'off force_generic_plan off'", "'on force_custom_plan on'"

	createExpect = `
		CREATE FUNCTION expect(want text) RETURNS void LANGUAGE plpgsql AS $$
		DECLARE got text := concat_ws(' ', current_setting('enable_seqscan'), current_setting('plan_cache_mode'), current_setting('jit'));
		BEGIN IF got <> want THEN RAISE 'the settings are %, want %', got, want; END IF; END $$;
		CREATE FUNCTION expecting() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM expect(TG_ARGV[0]); RETURN NULL; END $$;`
	expectHosts = "SELECT expect(" + hostSettings + ")"
)

func TestAHostsStoreRunsUnderItsOwnSettingsAndOurStatementsUnderOurs(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		store := h.lending(postgres.Config{}, func(_ ports.ProjectStore, exec execFunc) ports.ProjectStore {
			must(t, exec(t.Context(), expectHosts))
			return &portmock.ProjectStoreMock{
				FindFunc: func(ctx context.Context, _ project.Filter, page func([]project.Placement) error) error {
					return errors.Join(exec(ctx, expectHosts), page(nil), exec(ctx, expectHosts))
				},
				RefreshFunc: func(ctx context.Context, _ []project.Refresh) ([]event.Outgoing, error) {
					return nil, exec(ctx, expectHosts+"; INSERT INTO sites (id) VALUES (md5(random()::text)::uuid)")
				},
			}
		})
		must(t, store.Migrate(t.Context()))
		h.exec(t, createExpect+`
			CREATE TRIGGER ours AFTER INSERT ON chessboard.pinsync_outbox EXECUTE FUNCTION expecting(`+ourSettings+`);
			CREATE CONSTRAINT TRIGGER theirs AFTER INSERT ON sites INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION expecting(`+hostSettings+`)`)

		upserted := event.Outgoing{AggregateID: project.ID{1}, Payload: []byte("{}")}
		refresh := func(ctx context.Context, tx ports.Tx) error {
			return errors.Join(tx.Projects().Find(ctx, project.Filter{}, func([]project.Placement) error {
				_, err := tx.Projects().Refresh(ctx, nil)
				return errors.Join(err, tx.Enqueue(ctx, upserted))
			}), tx.Enqueue(ctx, upserted))
		}
		must(t, store.Atomically(t.Context(), refresh))
		must(t, store.View(t.Context(), findAll))

		// A failed attempt rolls the settings back too, from whichever it ended under.
		undone := errors.New("undone")
		must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error {
			for _, pair := range [][2]func(context.Context, ports.Tx) error{{refresh, findAll}, {findAll, refresh}} {
				must(t, pair[0](ctx, tx))
				err := tx.Attempt(ctx, func() error {
					must(t, pair[1](ctx, tx))
					return undone
				})
				if !errors.Is(err, undone) {
					t.Errorf("the attempt gave %v", err)
				}
				must(t, refresh(ctx, tx))
			}
			return nil
		}))
		h.exec(t, expectHosts)
	})
}

func TestTheBuiltInTableRunsUnderOurSettingsButAJoinChangesNone(t *testing.T) {
	onEachKind(t, func(t *testing.T, kind string) {
		h := newHost(t, kind)
		store := migrated(t, h.db, postgres.Config{})
		must(t, insert(t, store, places()...))
		save := func(ctx context.Context, tx ports.SaveTx) error {
			_, err := app.SaveProject(ctx, tx, riverside(), event.Trace{})
			return err
		}
		h.exec(t, createExpect)
		must(t, h.joined(t.Context(), store, func(tx ports.SaveTx, exec execFunc) error {
			return errors.Join(save(t.Context(), tx), exec(t.Context(), expectHosts))
		}))
		h.exec(t, "CREATE TRIGGER ours AFTER INSERT ON chessboard.projects EXECUTE FUNCTION expecting("+ourSettings+")")
		must(t, store.Atomically(t.Context(), func(ctx context.Context, tx ports.Tx) error { return save(ctx, tx) }))
	})
}

package postgres_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// publishAfter runs a host's statement, and publishes the first project in the same transaction.
func (h testHost) publishAfter(ctx context.Context, store *postgres.Store, statement string) error {
	return h.joined(ctx, store, func(tx ports.SaveTx, exec execFunc) error {
		if err := exec(ctx, statement); err != nil {
			return err
		}
		return app.NewWritePath(tx).Publish(ctx, uuid.MustParse(firstID), event.Trace{CorrelationID: "saved"})
	})
}

func TestASaveAndARenamePublishOneFormatInOrder(t *testing.T) {
	h := withEstate(t)
	store := h.mapped(t, estates())
	for _, h.kind = range []string{"bun", "sql", "pgx"} {
		_, err := renameCity(t.Context(), store, "Renamed")
		must(t, err)
		must(t, h.publishAfter(t.Context(), store, `UPDATE "Estates" SET "CityName" = 'Saved', "Revision" = "Revision" + 1, "EditedAt" = '2020-01-01'`))
	}
	h.eventually(t, `SELECT FROM chessboard.pinsync_outbox
		WHERE convert_from(payload, 'UTF8') = CASE correlation_id WHEN 'saved' THEN '{"City": "Saved"}' ELSE '{"City": "Renamed"}' END
		HAVING array_agg(version ORDER BY seq) = '{2,3,4,5,6,7}' AND array_agg(version ORDER BY occurred_at) = '{2,3,4,5,6,7}'`)
}

func TestPublishSaysWhyItHasNoEvent(t *testing.T) {
	h := withEstate(t)
	h.exec(t, `ALTER TABLE "Estates" ADD "Gone" boolean`)
	spec := estates()
	spec.Columns.Deleted = "Gone"
	if err := h.publishAfter(t.Context(), h.mapped(t, spec), `UPDATE "Estates" SET "Gone" = true`); !errors.Is(err, project.ErrNotFound) {
		t.Errorf("a deleted project gave %v", err)
	}
	if err := h.publishAfter(t.Context(), h.sites(t), "SELECT"); !errors.Is(err, ports.ErrNoProjectPayload) {
		t.Errorf("a store that the host wrote gave %v", err)
	}
}

func TestPublishWaitsForAnotherWriterAndGivesItsVersion(t *testing.T) {
	h := withEstate(t)
	store := h.mapped(t, estates())
	writer := h.hold(t, `UPDATE "Estates" SET "CityName" = 'Later', "Revision" = 2`)
	published := make(chan error, 1)
	go func() { published <- h.publishAfter(t.Context(), store, "SELECT") }()
	h.eventually(t, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
	_, err := writer.Exec(t.Context(), "CREATE TABLE committing AS SELECT clock_timestamp() AS at")
	must(t, errors.Join(err, writer.Commit(t.Context()), <-published))
	h.eventually(t, `SELECT FROM chessboard.pinsync_outbox, committing WHERE version = 2 AND payload = '{"City": "Later"}' AND occurred_at > at`)
}

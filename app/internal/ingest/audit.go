package ingest

import (
	"context"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Key identifies row.
func (h *Handler[R]) Key(row *R) audit.Key { return audit.Key((*row).Key()) }

// ParseKey reads a Kafka key that is an entity's id.
func (h *Handler[R]) ParseKey(m *event.Message) (audit.Key, bool) {
	id, err := uuid.ParseBytes(m.Key)
	return audit.Key(id), err == nil
}

// Rule returns the rule by which the consumer picks a row.
func (h *Handler[R]) Rule(ctx context.Context) (audit.Rule, error) {
	schema, err := h.Store.Schema(ctx)
	if err != nil {
		return audit.Rule{}, err
	}
	return audit.DimensionRule(schema.Rule()), nil
}

// AsStored prepares the rows of events for Fingerprint.
func (h *Handler[R]) AsStored(ctx context.Context, rows []*R) error {
	return h.Store.AsStored(ctx, rows)
}

// Fingerprint returns what an audit compares of row. For a stored row, omitted is that of its event.
func (h *Handler[R]) Fingerprint(row *R, omitted dimension.ColumnSet) audit.Fingerprint {
	stamp := (*row).Stamp()
	omitted |= h.Store.Omitted(row)
	return audit.Fingerprint{
		Key: h.Key(row), Version: stamp.SourceVersion, Time: stamp.UpsertedAt.UnixNano(),
		Digest: h.Store.Digest(row, omitted), Omitted: omitted,
	}
}

// Describe names an entity, as in "developer 0b9c…".
func (h *Handler[R]) Describe(key audit.Key) string {
	return h.Reporter.Name + " " + dimension.Key(key).String()
}

// Count returns the number of entities.
func (h *Handler[R]) Count(ctx context.Context, _ string) (int64, error) { return h.Store.Count(ctx) }

// Rows returns the stored rows of keys.
func (h *Handler[R]) Rows(ctx context.Context, keys []audit.Key) ([]R, error) {
	ids := make([]dimension.Key, len(keys))
	for i, key := range keys {
		ids[i] = dimension.Key(key)
	}
	return h.Store.Latest(ctx, ids...)
}

// Scan gives every row of shard to page.
func (h *Handler[R]) Scan(ctx context.Context, shard *audit.Shard, page func([]R) error) error {
	return h.Store.Scan(ctx, shard.Shard, page)
}

// AuditReferences finds nothing, since a dimension's rows refer to none.
func (h *Handler[R]) AuditReferences(context.Context, *audit.Report) error { return nil }

// AuditProjects finds nothing, since no project shows a dimension's values.
func (h *Handler[R]) AuditProjects(context.Context, *audit.Report) (audit.Names, error) {
	return audit.Names{}, nil
}

// RefreshProjects has nothing to do, for the same reason.
func (h *Handler[R]) RefreshProjects(context.Context, audit.Names, *audit.Report) error { return nil }

// ForecastNames finds nothing, for the same reason.
func (h *Handler[R]) ForecastNames(context.Context, source.Source[R], *source.Meter) (project.Forecast, error) {
	return project.Forecast{}, nil
}

// FilledColumns returns the columns in which stored rows have values of their own.
func (h *Handler[R]) FilledColumns(ctx context.Context) ([]string, error) {
	return h.Store.FilledColumns(ctx)
}

// Fills returns the columns to which row gives a value of its own.
func (h *Handler[R]) Fills(row *R) []string { return h.Store.Fills(row) }

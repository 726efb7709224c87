package replica

import (
	"context"

	"github.com/pin-chessboard/pinsync/ports"
)

// checkTables fails while the store's tables do not fit. Once they do, it warns of a
// missing index.
func (h *Handler) checkTables(ctx context.Context) error {
	tables, ok := h.Store.(ports.TableChecker)
	if !ok {
		return nil
	}
	err := tables.CheckShape(ctx)
	if fitted := h.tablesFit.Swap(err == nil); fitted || err != nil {
		return err
	}
	warning, err := tables.IndexWarning(ctx)
	if err != nil {
		h.tablesFit.Store(false)
	} else if warning != "" {
		h.Reporter.Log.WarnContext(ctx, "missing-index", "warning", warning)
	}
	return err
}

// requireTables is checkTables, unless the last check passed.
func (h *Handler) requireTables(ctx context.Context) error {
	if h.tablesFit.Load() {
		return nil
	}
	return h.checkTables(ctx)
}

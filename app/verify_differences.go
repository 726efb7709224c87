package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/audit"
)

// differing is a row whose version is right and whose content is not.
type differing[R any] struct {
	row R
	// index is its place among the report's Differences.
	index int
}

// noteDiffering keeps a row that a verify is about to give as an example.
func (r *reading[R]) noteDiffering(key audit.Key, row *R) {
	if r.mode != verifying || !r.findings.WantsExample(audit.Different) {
		return
	}
	if r.differing == nil {
		r.differing = map[audit.Key]differing[R]{}
	}
	r.differing[key] = differing[R]{row: *row, index: len(r.findings.Differences)}
	r.findings.Differences = append(r.findings.Differences, audit.Difference{Row: r.handler.Describe(key)})
}

// findDifferences reads the events of those rows again, since only their digests were kept.
func (r *reading[R]) findDifferences(ctx context.Context) error {
	if len(r.differing) == 0 {
		return nil
	}
	return r.events.read(ctx, r.events.extent.Bounds, r.shard, r.meter, func(e audited[R]) error {
		stored, wanted := r.differing[e.Snapshot.Key]
		if !wanted || !r.expected.Repairs(e.Event) {
			return nil
		}
		delete(r.differing, e.Snapshot.Key)
		omitted := e.Snapshot.Omitted
		difference := &r.findings.Differences[stored.index]
		difference.Event = e.Origin
		difference.Changes = audit.Diff(r.handler.Fields(&stored.row, omitted), r.handler.Fields(e.row, omitted))
		return nil
	})
}

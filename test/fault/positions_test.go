package fault

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// stored returns how far the copies say that they have come in the present source
// topics. The oracle holds them to it: it excuses nothing before these offsets.
func (r *rig) stored(ctx context.Context) (oracle.Offsets, error) {
	r.db.Reset()
	rows, _ := r.db.Query(ctx, "SELECT concat_ws(' ', topic, topic_id, partition, next_offset) FROM chessboard.pinsync_positions") // CollectRows returns its error
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	if err := r.syncClickHouse(ctx); err != nil {
		return nil, err
	}
	more, err := r.clickHouse[0].Query(ctx, "SELECT SourceTopic, SourceTopicId, SourcePartition, NextOffset FROM pin_dev_stats.pinsync_positions FINAL"+
		" WHERE startsWith(DimensionTable, 'dim_developer')")
	if err != nil {
		return nil, err
	}
	stored := oracle.Offsets{}
	for _, line := range slices.AppendSeq(lines, strings.Lines(more)) {
		var (
			p       oracle.Partition
			topicID string
			next    int64
		)
		if _, err := fmt.Sscan(line, &p.Topic, &topicID, &p.Index, &next); err != nil {
			return nil, fmt.Errorf("position %q: %w", line, err)
		}
		if topicID == r.topicIDs[p.Topic].String() {
			stored[p] = max(stored[p], next) // each ClickHouse replica has a row of its own
		}
	}
	return stored, nil
}

// awaitStored waits until the copies hold what is acknowledged by now. A fault that
// deletes events begins so, or it would excuse a consumer that an earlier one left stuck.
func (r *rig) awaitStored(ctx context.Context) error {
	ends := r.feed.record.Ends()
	least, shrank := int64(math.MaxInt64), time.Now()
	for ; time.Since(shrank) < stacktest.Patience; time.Sleep(200 * time.Millisecond) {
		stored, err := r.stored(ctx)
		if err != nil {
			return err
		}
		var waiting int64
		for p, end := range ends {
			waiting += max(0, end-stored[p])
		}
		if waiting == 0 {
			return nil
		} else if waiting < least {
			least, shrank = waiting, time.Now()
		}
	}
	return fmt.Errorf("the copies have stood %d offsets behind for %s", least, stacktest.Patience)
}

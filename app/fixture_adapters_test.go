package app_test

import (
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

// These are the memory adapters with faults in their way.

type faultyBroker struct {
	ports.Broker
	*faults
}

func (b faultyBroker) Subscribe(ctx context.Context, sub ports.Subscription) (ports.Consumer, error) {
	if err := b.onSubscribe.hit(sub); err != nil {
		return nil, err
	}
	return b.Broker.Subscribe(ctx, sub)
}

func (b faultyBroker) Publish(ctx context.Context, messages []event.Message) []error {
	errs := make([]error, len(messages))
	for i, m := range messages {
		if errs[i] = b.onPublish.hit(m); errs[i] == nil {
			errs[i] = b.Broker.Publish(ctx, messages[i:i+1])[0]
		}
	}
	return errs
}

type faultyStore struct {
	ports.ReplicaStore
	*faults
}

func (s faultyStore) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.ReplicaStore.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if err := fn(ctx, faultyTx{tx, s.faults}); err != nil {
			return err
		}
		return s.onCommit.hit(ctx)
	})
}

func (s faultyStore) Positions(ctx context.Context, group string) (event.Positions, error) {
	if err := s.onPositions.hit(group); err != nil {
		return nil, err
	}
	return s.ReplicaStore.Positions(ctx, group)
}

func (s faultyStore) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if err := s.onRecord.hit(entries); err != nil {
		return err
	}
	return s.ReplicaStore.Record(ctx, group, entries)
}

type faultyTx struct {
	ports.Tx
	*faults
}

func (tx faultyTx) Write(ctx context.Context, inserts, updates []handbook.Record, guard handbook.Guard) error {
	for _, record := range slices.Concat(inserts, updates) {
		if err := tx.onWrite.hit(record); err != nil {
			return err
		}
	}
	return tx.Tx.Write(ctx, inserts, updates, guard)
}

func (tx faultyTx) Projects() ports.ProjectStore {
	projects := tx.Tx.Projects()
	return &portmock.ProjectStoreMock{
		FindFunc: projects.Find,
		RefreshFunc: func(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
			var won []project.Refresh
			for _, refresh := range refreshes {
				if err := tx.onRefresh.hit(refresh); err == nil {
					won = append(won, refresh)
				} else if !errors.Is(err, errEdited) {
					return nil, err
				}
			}
			return projects.Refresh(ctx, won)
		},
	}
}

type faultyTable struct {
	ports.DimensionStore[dimension.Developer]
	*faults
}

func (t faultyTable) Insert(ctx context.Context, rows []dimension.Developer) error {
	if err := t.onInsert.hit(rows); err != nil {
		return err
	}
	return t.DimensionStore.Insert(ctx, rows)
}

func (t faultyTable) Screen(ctx context.Context, rows []dimension.Developer) (map[int]*event.Defect, error) {
	if err := t.onScreen.hit(rows); err != nil {
		return nil, err
	}
	return t.DimensionStore.Screen(ctx, rows)
}

func (t faultyTable) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	if err := t.onSave.hit(positions); err != nil {
		return err
	}
	return t.DimensionStore.SavePositions(ctx, group, positions)
}

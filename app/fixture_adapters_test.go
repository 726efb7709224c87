package app_test

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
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

func (s faultyStore) Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error {
	if err := s.onResolve.hit(letters); err != nil {
		return err
	}
	return s.ReplicaStore.Resolve(ctx, group, how, letters)
}

type faultyTx struct {
	ports.Tx
	*faults
}

func (tx faultyTx) Insert(ctx context.Context, records []handbook.Record) error {
	return tx.write(ctx, records, tx.Tx.Insert)
}

func (tx faultyTx) Update(ctx context.Context, records []handbook.Record) error {
	return tx.write(ctx, records, tx.Tx.Update)
}

func (tx faultyTx) write(ctx context.Context, records []handbook.Record, next func(context.Context, []handbook.Record) error) error {
	for _, record := range records {
		if err := tx.onWrite.hit(record); err != nil {
			return err
		}
	}
	return next(ctx, records)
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

package app_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	errDown = errors.New("connection refused")
	// errEdited, from onRefresh, makes that project a version conflict.
	errEdited  = errors.New("edited meanwhile")
	errRefused = event.Defectf(event.CodeStoreRefused, "Name breaks a constraint")
)

// faults are the points at which a test can watch an adapter or make it fail.
type faults struct {
	onSubscribe fault[ports.Subscription]
	onPublish   fault[event.Message]
	onPositions fault[string]
	onWrite     fault[handbook.Record]
	onRefresh   fault[project.Refresh]
	onCommit    fault[context.Context]
	onRecord    fault[[]ledger.Entry]
	onInsert    fault[[]dimension.Developer]
	onScreen    fault[[]dimension.Developer]
	onSave      fault[event.Positions]
}

type fault[T any] struct {
	mu    sync.Mutex
	fn    func(T) error
	args  []T
	times []time.Time
}

func (f *fault[T]) set(fn func(T) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fn = fn
}

func (f *fault[T]) fail(err error) { f.set(func(T) error { return err }) }
func (f *fault[T]) heal()          { f.set(nil) }

// failFirst fails the next n calls.
func (f *fault[T]) failFirst(n int64, err error) {
	var calls atomic.Int64
	f.set(func(T) error {
		if calls.Add(1) <= n {
			return err
		}
		return nil
	})
}

func (f *fault[T]) hit(arg T) error {
	f.mu.Lock()
	fn := f.fn
	f.args, f.times = append(f.args, arg), append(f.times, time.Now())
	f.mu.Unlock()
	if fn == nil {
		return nil
	}
	return fn(arg)
}

func (f *fault[T]) calls() []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.args)
}

// gaps returns the seconds between one call and the next.
func (f *fault[T]) gaps() (seconds []float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := 1; i < len(f.times); i++ {
		seconds = append(seconds, f.times[i].Sub(f.times[i-1]).Seconds())
	}
	return seconds
}

// refuseBad gives both stores a constraint against the name Bad.
func (w *world) refuseBad() { w.refuse("Bad") }

// acceptAll drops that constraint. No valid row has a blank name.
func (w *world) acceptAll() { w.refuse("") }

func (w *world) refuse(name string) {
	w.store.Refuse(func(r handbook.Record) error { return when(r.Name == name, errRefused) })
	w.table.Refuse(func(d dimension.Developer) *event.Defect {
		if d.Name == name {
			return errRefused
		}
		return nil
	})
}

func when(condition bool, err error) error {
	if condition {
		return err
	}
	return nil
}

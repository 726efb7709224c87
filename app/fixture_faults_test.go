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
	onResolve   fault[[]event.Origin]
	onInsert    fault[[]dimension.Developer]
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

// refuseBad makes both stores refuse the rows named Bad, as a constraint would.
func (f *faults) refuseBad() {
	f.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Bad", errRefused) })
	f.onInsert.set(func(rows []dimension.Developer) error {
		return when(slices.ContainsFunc(rows, func(d dimension.Developer) bool { return d.Name == "Bad" }), errRefused)
	})
}

func when(condition bool, err error) error {
	if condition {
		return err
	}
	return nil
}

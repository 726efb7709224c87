package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	// errSetAside means that some items got a defect and the rest are not stored yet.
	errSetAside = errors.New("events were set aside")
	errUnburied = errors.New("write a dead letter")
)

// settle brings every item to an outcome. When consuming, dead letters are
// acknowledged first, because the store's position is about to pass them.
func (s *Stream[R]) settle(ctx context.Context, items []*item[R], how write) (written, error) {
	for {
		if how.purpose == consuming {
			if err := s.bury(ctx, unburied(items)); err != nil {
				return written{}, err
			}
		}
		began := time.Now()
		done, err := s.sink.store(ctx, liveItems(items), how)
		if err == nil {
			done.took = time.Since(began)
			return done, nil
		} else if !errors.Is(err, errSetAside) {
			return written{}, fmt.Errorf("store a batch: %w", err)
		}
	}
}

func unburied[R any](items []*item[R]) []*item[R] {
	var found []*item[R]
	for _, it := range items {
		if it.defect != nil && !it.buried {
			found = append(found, it)
		}
	}
	return found
}

// bury writes the dead letters of items, cutting any that the broker finds too large.
func (s *Stream[R]) bury(ctx context.Context, items []*item[R]) error {
	if len(items) == 0 {
		return nil
	}
	if err := s.burying.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.burying.Release(1)
	letters := make([]event.Letter, len(items))
	messages := make([]event.Message, len(items))
	for i, it := range items {
		letters[i] = event.Letter{Source: *it.message, Defect: *it.defect}
		messages[i] = letters[i].Message(s.letterTopic)
	}
	var failure error
	for i, err := range s.broker.Publish(ctx, messages) {
		for letter, smaller := letters[i], true; errors.Is(err, ports.ErrTooLarge) && smaller; {
			if letter, smaller = letter.Cut(); smaller {
				err = errors.Join(s.broker.Publish(ctx, []event.Message{letter.Message(s.letterTopic)})...)
			}
		}
		items[i].buried = err == nil
		if err != nil {
			failure = fmt.Errorf("%w to %s: %w", errUnburied, s.letterTopic, err)
		}
	}
	return failure
}

// isolate finds by halving which of the suspects the store refuses, and blames
// each. It leaves the effect of every try that succeeds in place.
func isolate[T any](suspects []T, try func([]T) error, blame func(T, *event.Defect)) error {
	err := try(suspects)
	defect, refused := errors.AsType[*event.Defect](err)
	switch {
	case !refused || len(suspects) == 0:
		return err
	case len(suspects) == 1:
		blame(suspects[0], defect)
		return nil
	}
	half := len(suspects) / 2
	if err := isolate(suspects[:half], try, blame); err != nil {
		return err
	}
	return isolate(suspects[half:], try, blame)
}

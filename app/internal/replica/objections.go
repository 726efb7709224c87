package replica

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// controlName is a name that no rule about names is likely to refuse.
const controlName = "Control"

// confirmObjections fails unless each rule that objected is about the data. A rule that
// objects to everything, such as a trigger that freezes a table, is an outage.
func (s *search) confirmObjections(ctx context.Context) error {
	type check struct {
		rule   string
		stored bool
	}
	confirmed := map[check]bool{}
	for _, found := range s.found {
		objection, ok := errors.AsType[*ports.Objection](found.err)
		if !ok {
			continue
		}
		if c := (check{objection.Rule, found.contest.stored != nil}); !confirmed[c] {
			if err := s.confirm(ctx, found); err != nil {
				return err
			}
			confirmed[c] = true
		}
	}
	return nil
}

// confirm wants the same write to pass with other data, and then to fail again with the
// event's, since a freeze may have ended meanwhile.
func (s *search) confirm(ctx context.Context, found suspect) error {
	row := s.events[found.event].Row
	controls, err := s.controls(ctx, found)
	if err != nil {
		return err
	}
	for _, control := range controls {
		if err := s.probe(ctx, found, control); isRefusal(err) || errors.Is(err, ports.ErrConflict) {
			continue
		} else if err != nil {
			return err
		}
		if err := s.probe(ctx, found, row); !isRefusal(err) {
			return errors.Join(found.err, err)
		}
		return nil
	}
	return fmt.Errorf("the store refuses %s, and other data in its place: %w", row.Key(), found.err)
}

// probe writes record where the suspect failed, and undoes that.
func (s *search) probe(ctx context.Context, found suspect, record handbook.Record) error {
	err := s.tx.Attempt(ctx, func() error {
		current, err := s.tx.Read(ctx, []handbook.Key{record.Key()})
		switch {
		case err != nil:
		case found.inProjects:
			err = s.rename(ctx, handbook.Rename{Key: record.Key(), Name: record.Name})
		case len(current) > 0:
			err = update(ctx, s.tx, []handbook.Record{record}, handbook.Unguarded)
		default:
			err = s.tx.Insert(ctx, []handbook.Record{record})
		}
		if err == nil {
			return errRollback
		}
		return err
	})
	if errors.Is(err, errRollback) {
		return nil
	}
	return err
}

// controls returns records that do what the suspect does, with data that should pass.
func (s *search) controls(ctx context.Context, found suspect) ([]handbook.Record, error) {
	row, stored := s.events[found.event].Row, found.contest.stored
	renamed := row
	renamed.Name = controlName
	switch {
	case found.inProjects && stored == nil:
		return []handbook.Record{renamed}, nil
	case found.inProjects:
		return []handbook.Record{{Kind: row.Kind, ID: row.ID, Name: similarName(stored.Name)}, renamed}, nil
	case stored == nil:
		moved := row
		moved.ID = math.MaxInt32 - row.ID%math.MaxInt16 // unlikely to be in use
		return []handbook.Record{renamed, moved, {Kind: row.Kind, ID: moved.ID, Name: controlName, Version: row.Version}}, nil
	}

	// The record as it is stored, and one more of the batch, in case the rule is about the id.
	keys := []handbook.Key{row.Key()}
	for _, c := range s.contests {
		if c.stored != nil && c.stored.Key.Kind == row.Kind && c.stored.Key != row.Key() && len(keys) == 1 {
			keys = append(keys, c.stored.Key)
		}
	}
	controls, err := s.tx.Read(ctx, keys)
	for i := range controls {
		if controls[i].Version++; row.Name != stored.Name {
			controls[i].Name = similarName(controls[i].Name)
		}
	}
	return append(controls, renamed), err
}

// similarName returns another name in the same alphabet, and if possible no longer.
func similarName(name string) string {
	if letters := []rune(name); len(letters) > 1 {
		return string(letters[:len(letters)-1])
	}
	return name + name
}

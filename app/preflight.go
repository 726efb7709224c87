package app

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Preflight is what Run would meet.
type Preflight struct {
	// Recorded says that the store has a definition. Otherwise Run would record the stream's.
	Recorded bool
	// Refusals are what Run would wait for, once the store is migrated.
	Refusals []error
	// Names says what the topics would do to the projects.
	Names project.Forecast
}

// Preflight changes nothing, joins no group, and works before the store is migrated. What needs a
// table that is still to be made is then left out. Its error is that of a server.
func (s *Stream[R]) Preflight(ctx context.Context, progress Progress) (Preflight, error) {
	id, err := s.gate.Identify(ctx)
	if errors.Is(err, ports.ErrNotMigrated) { // There is not even a database.
		id = state.Identity{Sections: s.gate.Sections}
	} else if err != nil {
		return Preflight{}, err
	}
	p := Preflight{Recorded: id.Record().Definition != nil}
	p.refuse(id.Records.Check(id.Sections))

	// A store that does not fit cannot show its positions, on which all the rest depends.
	if err := s.state.Store.CheckShape(ctx); err != nil && !errors.Is(err, ports.ErrNotMigrated) {
		p.refuse(err)
		members, err := s.names.Log.Members(ctx, s.names.Group)
		p.refuse(s.groupOf(id, members).CheckMembers(id.Owner()))
		return p, err
	}

	group, err := s.readGroup(ctx, id)
	if err != nil {
		return Preflight{}, err
	}
	_, refusal := group.Admit(id.Owner())
	p.refuse(refusal)
	err = s.forecast(ctx, id, &source.Meter{Tell: progress}, &p)
	return p, err
}

// forecast adds what only the events can tell.
func (s *Stream[R]) forecast(ctx context.Context, id state.Identity, meter *source.Meter, p *Preflight) error {
	decoder, _, err := s.handler.Decoder(ctx)
	if err != nil {
		p.refuse(err)
		return nil
	}
	src := source.Source[R]{Stream: s.names, Decoder: decoder}
	if _, err := src.Bounds(ctx); errors.Is(err, ports.ErrNoTopic) {
		p.refuse(err)
		return nil
	}

	err = s.checkColumns(ctx, state.Pass[R]{Identity: id, Source: src})
	if _, unfilled := errors.AsType[*definition.UnfilledColumns](err); unfilled {
		p.refuse(err)
	} else if err != nil && !errors.Is(err, errNoEvents) && !errors.Is(err, ports.ErrNotMigrated) {
		return err
	}

	p.Names, err = s.handler.ForecastNames(ctx, src, meter)
	p.refuse(err)
	return nil
}

// refuse adds err unless it is nil, says only that a migration is to come, or is there already.
func (p *Preflight) refuse(err error) {
	if err == nil || errors.Is(err, ports.ErrNotMigrated) {
		return
	}
	for _, known := range p.Refusals {
		if known.Error() == err.Error() {
			return
		}
	}
	p.Refusals = append(p.Refusals, err)
}

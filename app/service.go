package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// readyPoll is how often WaitReady looks. It asks no server.
const readyPoll = 20 * time.Millisecond

// Part is a *[Stream] of any row type, or a *[Relay].
type Part interface {
	Name() string
	Run(context.Context) error
	Reconfigure(context.Context) ([]definition.Difference, error)
	// started returns why the part has not passed its checks, or is refused since.
	started() error
}

// streamPart is a *Stream of any row type.
type streamPart interface {
	Part
	CheckDefinition(context.Context) error
	migrate(context.Context) error
	waitCaughtUp(ctx context.Context, waiting func(why error)) error
}

// ServiceConfig configures a Service.
type ServiceConfig struct {
	// RelayElsewhere says that another process publishes the outbox, so that the handbook's
	// stream may run here without a relay.
	RelayElsewhere bool

	Logger *slog.Logger // default slog.Default()
}

// Service migrates, runs and stops a host's streams and relay, and says whether they are ready.
// It is safe for concurrent use.
type Service struct {
	parts     []Part
	streams   []streamPart
	relay     *Relay // may be nil
	readiness *Readiness
}

// NewService returns the service of parts. The handbook's stream must come with its relay, which
// then follows it: see [Relay.Follow].
func NewService(cfg ServiceConfig, parts ...Part) (*Service, error) {
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	s := &Service{parts: parts, readiness: NewReadiness(cfg.Logger, parts...)}
	var replica *Stream[handbook.Record]
	for _, part := range parts {
		switch part := part.(type) {
		case *Relay:
			s.relay = part
		case *Stream[handbook.Record]:
			replica = part
			s.streams = append(s.streams, part)
		case streamPart:
			s.streams = append(s.streams, part)
		default:
			return nil, fmt.Errorf("%s is a %T, which is neither a stream nor a relay", part.Name(), part)
		}
	}
	switch {
	case replica != nil && s.relay != nil:
		s.relay.Follow(replica)
	case replica != nil && !cfg.RelayElsewhere:
		return nil, errors.New("the handbook's stream has no relay, so no project's event would be published: " +
			"add app.NewRelay to the service's parts or, if another process runs one, set RelayElsewhere")
	}
	return s, nil
}

func checkParts(parts []Part) error {
	if len(parts) == 0 {
		return errors.New("a service needs a stream or a relay")
	}
	named := map[string]bool{}
	for i, part := range parts {
		if part == nil || reflect.ValueOf(part).IsZero() {
			return fmt.Errorf("part %d of the service is nil", i+1)
		}
		if named[part.Name()] {
			return fmt.Errorf("two of the service's parts are named %q", part.Name())
		}
		named[part.Name()] = true
	}
	return nil
}

// Migrate creates or upgrades each stream's tables. It creates the topics of dead letters and of
// project events where they are missing, with the broker's default partitions. It is safe at every
// start, and from several instances at once.
//
// If a store has recorded another definition, it changes nothing and returns a *definition.Mismatch.
func (s *Service) Migrate(ctx context.Context) error {
	for _, stream := range s.streams {
		if err := stream.CheckDefinition(ctx); err != nil {
			return fmt.Errorf("%s: %w", stream.Name(), err)
		}
	}
	return s.migrate(ctx)
}

// Reconfigure is Migrate for a change of definition that is meant. It records the parts'
// definitions in place of the stored ones, and returns how they differed. Call it from a
// one-off job: at each start, an old instance that restarts would undo the change.
func (s *Service) Reconfigure(ctx context.Context) ([]definition.Difference, error) {
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	var all []definition.Difference
	for _, part := range s.parts {
		differences, err := part.Reconfigure(ctx)
		if err != nil {
			return all, fmt.Errorf("reconfigure %s: %w", part.Name(), err)
		}
		all = append(all, differences...)
	}
	return all, nil
}

func (s *Service) migrate(ctx context.Context) error {
	for _, stream := range s.streams {
		if err := stream.migrate(ctx); err != nil {
			return fmt.Errorf("migrate %s: %w", stream.Name(), err)
		}
	}
	// A relay's tables and broker are those of the stream that it follows.
	if s.relay == nil || s.relay.stream == nil {
		return nil
	}
	if err := s.relay.stream.topics.EnsureTopic(ctx, ports.Topic{Name: s.relay.Topic()}); err != nil {
		return fmt.Errorf("migrate %s: %w", s.relay.Name(), err)
	}
	return nil
}

func (s *Stream[R]) migrate(ctx context.Context) error {
	if err := s.names.Check(); err != nil {
		return err
	}
	if err := s.state.Store.Migrate(ctx); err != nil {
		return err
	}
	return s.topics.EnsureTopic(ctx, ports.Topic{Name: s.DeadLetterTopic(), KeepsAll: true})
}

// Run runs every part until ctx ends. It returns once the streams have stored what they hold and
// left their groups, and leaves no goroutine behind. It outlasts any outage, so its only error is a
// config that cannot work.
func (s *Service) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range s.parts {
		group.Go(func() error { return part.Run(ctx) })
	}
	s.readiness.Watch(ctx)
	return group.Wait()
}

// Started returns nil once every part has passed its checks, whatever waits in its topics: its store
// answers and is migrated, its definition agrees, the broker answers and its group is its own.
// Otherwise it returns a [NotReady]. It asks no server.
//
// A later outage does not fail it. A [Stream.Refusal] does, and so does the end of Run.
func (s *Service) Started() error { return s.readiness.Started() }

// Ready is [Service.Started], but also needs each stream to have stored what its topics held when Run
// began. Until then the write path may refuse a city that has yet to arrive.
func (s *Service) Ready() error { return s.readiness.Ready() }

// WaitReady returns once the service is ready. If ctx ends first, the error also says why it was not.
func (s *Service) WaitReady(ctx context.Context) error {
	var obstacle error
	for {
		err := s.Ready()
		if err == nil {
			return nil
		}
		// If ctx is Run's too, its end has replaced the reasons.
		if obstacle == nil || ctx.Err() == nil {
			obstacle = err
		}
		if !task.Sleep(ctx, readyPoll) {
			return fmt.Errorf("%w; %w", ctx.Err(), obstacle)
		}
	}
}

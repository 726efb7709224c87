package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
)

// ErrExternal is returned by Stop, Kill, Freeze and Start on a server that the
// environment named.
var ErrExternal = errors.New("a server named by a PINSYNC_STACK variable cannot be stopped or started from here")

// An instance is one run of a server. Stop and kill return once it is gone.
type instance interface {
	stop() error
	kill() error
	signal(syscall.Signal) error
}

// A launcher starts a server on the data in dir, creating it the first time,
// and returns when the server answers.
type launcher func(ctx context.Context, dir string) (instance, error)

// lifecycle gives every server the same Start, Stop, Kill and Close. Its zero
// value stands for an external server.
type lifecycle struct {
	name   string
	dir    string
	launch launcher

	mu      sync.Mutex
	running instance
	frozen  bool
	closed  bool
}

// open makes the server's directory and starts it for the first time.
func (l *lifecycle) open(ctx context.Context, name string, launch launcher) error {
	dir, err := os.MkdirTemp("", "pinsync-"+strings.ToLower(name)+"-")
	if err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}
	l.name, l.dir, l.launch = name, dir, launch
	if err := l.Start(ctx); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// Start starts the server again after Stop or Kill, on the same port and data.
// It does nothing while the server runs, so a test may defer it.
func (l *lifecycle) Start(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.launch == nil:
		return ErrExternal
	case l.closed:
		return fmt.Errorf("start %s: already closed", l.name)
	case l.running != nil:
		return l.thaw()
	}
	running, err := l.launch(ctx, l.dir)
	if err != nil {
		return fmt.Errorf("start %s: %w", l.name, err)
	}
	l.running = running
	return nil
}

// Stop shuts the server down in order and keeps its data.
func (l *lifecycle) Stop() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end("stop", instance.stop)
}

// Kill crashes the server and keeps its data, from which Start recovers.
func (l *lifecycle) Kill() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end("kill", instance.kill)
}

// Close ends the server and removes its data. It may be called again.
func (l *lifecycle) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.launch == nil {
		return nil
	}
	l.closed = true
	// Data that is about to be removed is not worth an orderly shutdown.
	return errors.Join(l.end("close", instance.kill), os.RemoveAll(l.dir))
}

func (l *lifecycle) end(verb string, end func(instance) error) error {
	if l.launch == nil {
		return ErrExternal
	}
	running := l.running
	if running == nil {
		return nil
	}
	thawed := l.thaw()
	l.running = nil
	if err := errors.Join(thawed, end(running)); err != nil {
		return fmt.Errorf("%s %s: %w", verb, l.name, err)
	}
	return nil
}

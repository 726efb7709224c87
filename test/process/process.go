// Package process builds the real pinsync binary and runs it as a user would.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// Binary is the path of a built pinsync, or of another host of its commands.
type Binary string

// Build compiles cmd/pinsync into dir, with the race detector if the caller has it.
// It needs the working directory to be inside the module.
func Build(ctx context.Context, dir string) (Binary, error) {
	path := filepath.Join(dir, "pinsync")
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	args := []string{"build", "-o", path, fmt.Sprint("-race=", race), "github.com/pin-chessboard/pinsync/cmd/pinsync"}
	if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build pinsync, which must be done from inside its checkout: %w\n%s", err, output)
	}
	return Binary(path), nil
}

// Command prepares a run that has the given NAME=value settings and inherits none.
func (b Binary) Command(ctx context.Context, settings []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, string(b), args...)
	cmd.Dir = filepath.Dir(string(b))
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PINSYNC_") || strings.HasPrefix(variable, "OTEL_")
	}), settings...)
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	dieWithParent(cmd)
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a command to its end. An exit code other than 0 is not an error.
func (b Binary) Run(ctx context.Context, settings []string, args ...string) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd := b.Command(ctx, settings, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}, err
}

// Service is a command that runs until it is stopped.
type Service struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Start starts a command, such as run, and writes its output to log. It is killed
// when ctx ends.
func (b Binary) Start(ctx context.Context, log io.Writer, settings []string, args ...string) (*Service, error) {
	s := &Service{cmd: b.Command(ctx, settings, args...), done: make(chan struct{})}
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(s.done)
		_ = s.cmd.Wait() // Stop reports the exit code
	}()
	return s, nil
}

// Done is closed once the process has ended.
func (s *Service) Done() <-chan struct{} { return s.done }

// Signal sends a signal and does not wait.
func (s *Service) Signal(signal os.Signal) error { return s.cmd.Process.Signal(signal) }

// Stop sends a signal, unless the process has ended, and waits for its end.
func (s *Service) Stop(signal os.Signal) *os.ProcessState {
	_ = s.Signal(signal) // fails only if it has ended
	<-s.done
	return s.cmd.ProcessState
}

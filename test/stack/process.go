package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	startTimeout  = 2 * time.Minute
	stopTimeout   = 30 * time.Second
	probeTimeout  = 2 * time.Second
	probeInterval = 25 * time.Millisecond
)

// A command is a program to run under a supervisor.
type command struct {
	dir  string
	args []string
}

// A process is a running command, seen through its supervisor.
type process struct {
	name   string
	pid    int // The supervisor's.
	leash  io.WriteCloser
	output tail
	exited chan struct{}
	err    error // Set before exited is closed.
}

func (c command) start(ctx context.Context) (*process, error) {
	self, err := helperExecutable()
	if err != nil {
		return nil, err
	}
	p := &process{name: filepath.Base(c.args[0]), exited: make(chan struct{})}

	cmd := exec.CommandContext(context.WithoutCancel(ctx), self, c.args...)
	cmd.Dir = c.dir
	// A binary built with -race would otherwise sleep for a second as it exits.
	cmd.Env = append(os.Environ(), roleEnv+"="+roleSupervisor, "GORACE=atexit_sleep_ms=0")
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	if p.leash, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.pid = cmd.Process.Pid
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// run runs the command to its end.
func (c command) run(ctx context.Context) error {
	p, err := c.start(ctx)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), p.kill())
	case <-p.exited:
	}
	if p.err != nil {
		return p.withOutput(fmt.Errorf("%s failed", p.name))
	}
	return nil
}

// serve starts the command as a server and returns once probe succeeds.
func (c command) serve(ctx context.Context, probe func(context.Context) error) (*process, error) {
	p, err := c.start(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		probeCtx, cancelProbe := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancelProbe()
		if err == nil {
			return p, nil
		}
		select {
		case <-p.exited:
			return nil, p.withOutput(errors.New("exited before it was ready"))
		case <-ctx.Done():
			return nil, p.withOutput(errors.Join(ctx.Err(), err, p.kill()))
		case <-time.After(probeInterval):
		}
	}
}

func (p *process) stop() error {
	if _, err := p.leash.Write([]byte{0}); err != nil {
		return errors.Join(err, p.kill())
	}
	select {
	case <-p.exited:
		return nil
	case <-time.After(stopTimeout):
		return errors.Join(fmt.Errorf("still running after %s", stopTimeout), p.kill())
	}
}

// kill also reports a process that had already died, because its last words
// explain whatever failed since.
func (p *process) kill() error {
	select {
	case <-p.exited:
		return p.withOutput(errors.New("had exited by itself"))
	default:
	}
	err := p.leash.Close()
	<-p.exited
	return err
}

func (p *process) signal(signal syscall.Signal) error { return signalChildren(p.pid, signal) }

// withOutput may only be called after the process has exited.
func (p *process) withOutput(err error) error {
	return fmt.Errorf("%w; its last output:\n%s", err, p.output)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const limit = 4 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-limit):]
	return len(p), nil
}

package stack

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Freeze suspends the server, as a machine that hangs: its connections stay open,
// new ones are accepted, and none is answered. Thaw and Start let it go on, and
// Stop and Kill still end it. Kfake cannot be frozen.
func (l *lifecycle) Freeze() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.launch == nil:
		return ErrExternal
	case l.running == nil:
		return fmt.Errorf("freeze %s: not running", l.name)
	}
	if err := l.running.signal(syscall.SIGSTOP); err != nil {
		return fmt.Errorf("freeze %s: %w", l.name, err)
	}
	l.frozen = true
	return nil
}

// Thaw lets a frozen server go on. It does nothing to any other.
func (l *lifecycle) Thaw() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.thaw()
}

func (l *lifecycle) thaw() error {
	if !l.frozen {
		return nil
	}
	l.frozen = false
	if err := l.running.signal(syscall.SIGCONT); err != nil {
		return fmt.Errorf("thaw %s: %w", l.name, err)
	}
	return nil
}

// signalChildren signals the processes that parent has started.
func signalChildren(parent int, signal syscall.Signal) error {
	children, err := exec.CommandContext(context.Background(), "pgrep", "-P", strconv.Itoa(parent)).Output()
	if err != nil {
		return fmt.Errorf("list the children of process %d with pgrep: %w", parent, err)
	}
	for child := range strings.FieldsSeq(string(children)) {
		pid, err := strconv.Atoi(child)
		if err == nil {
			err = syscall.Kill(pid, signal)
		}
		if err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
	}
	return nil
}

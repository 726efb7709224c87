package stack

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// supervise runs a command for as long as its own standard input, the leash,
// stays open. A byte on the leash asks the command to stop. The end of the
// leash kills it, and the kernel closes the leash however its holder dies.
func supervise(args []string) error {
	if err := os.Unsetenv(roleEnv); err != nil {
		return err
	}
	// The parent-death signal follows the thread that forked, not the process.
	runtime.LockOSThread()

	leash, release := context.WithCancel(context.Background())
	defer release()

	cmd := exec.CommandContext(leash, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = supervisedAttr()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}

	go func() {
		defer release()
		for {
			if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
				return
			}
			err := cmd.Process.Signal(syscall.SIGTERM)
			if err != nil && !errors.Is(err, os.ErrProcessDone) {
				return
			}
		}
	}()
	return cmd.Wait()
}

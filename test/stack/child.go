package stack

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

// roleEnv tells a copy of this executable which helper to be.
const roleEnv = "PINSYNC_STACK_CHILD"

const (
	roleSupervisor = "supervisor"
	roleChDB       = "chdb"
)

var runChildCalled atomic.Bool

// RunChild must be the first call in main or TestMain, ahead of flag parsing.
// In a process that this package started as a helper, it does the helper's work
// and exits. In any other it returns at once.
func RunChild() {
	var err error
	switch role := os.Getenv(roleEnv); role {
	case "":
		runChildCalled.Store(true)
		return
	case roleSupervisor:
		err = supervise(os.Args[1:])
	case roleChDB:
		err = serveChDB(os.Args[1], os.Args[2:])
	default:
		err = fmt.Errorf("unknown %s %q", roleEnv, role)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// helperExecutable returns this executable, provided that running it again
// would yield a helper and not a second copy of the whole program.
func helperExecutable() (string, error) {
	if !runChildCalled.Load() {
		return "", errors.New("call stack.RunChild first in main or TestMain")
	}
	return os.Executable()
}

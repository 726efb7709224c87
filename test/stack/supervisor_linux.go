package stack

import "syscall"

// supervisedAttr also covers the supervisor itself being killed, as happens
// when every process of this executable is killed by name. The scheduler shares
// the cores among sessions, so one of its own keeps a server that starts from being
// starved by the many threads of the others.
func supervisedAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

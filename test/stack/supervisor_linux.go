package stack

import "syscall"

// supervisedAttr also covers the supervisor itself being killed, as happens
// when every process of this executable is killed by name.
func supervisedAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

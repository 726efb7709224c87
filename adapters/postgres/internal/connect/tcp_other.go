//go:build !linux

package connect

import "syscall"

// userTimeout does nothing where the system has no such option, as in libpq.
func userTimeout(int) func(network, address string, socket syscall.RawConn) error { return nil }

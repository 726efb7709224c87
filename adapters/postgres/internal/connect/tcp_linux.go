package connect

import (
	"cmp"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// userTimeout has a socket give up on data that stays unacknowledged for so long.
func userTimeout(milliseconds int) func(network, address string, socket syscall.RawConn) error {
	return func(network, _ string, socket syscall.RawConn) error {
		if !strings.HasPrefix(network, "tcp") {
			return nil
		}
		var refused error
		err := socket.Control(func(fd uintptr) {
			refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
		})
		return cmp.Or(err, refused)
	}
}
